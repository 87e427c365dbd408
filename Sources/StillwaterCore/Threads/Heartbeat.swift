import CInterpose
import Synchronization

/// Shows the watchdog that a run is moving, and lets it take over one that is not.
@available(Stillwater 1, *)
final class Heartbeat: @unchecked Sendable {
  enum Phase: Int {
    /// The scheduler is changing the run's state, so the watchdog must keep out.
    case scheduler
    case userCode
    case outsideWork
    /// Waiting for the real main queue, or for a queue or actor that a real thread holds.
    case realCounterpart
  }

  private static let seized: Int = -1

  /// A count of beats, times four, plus the phase.
  private let value: Atomic<Int> = Atomic(0)
  /// What the run's own thread last stored.
  @exclusivity(unchecked) private var lastStored: Int = 0

  var reading: Int { value.load(ordering: .acquiring) }
  var isSeized: Bool { reading == Self.seized }

  static func phase(of reading: Int) -> Phase {
    reading == seized ? .scheduler : Phase(rawValue: reading % 4) ?? .scheduler
  }

  /// Beats. If the watchdog has ended the run in the meantime, this thread ends here instead.
  func enter(_ phase: Phase) {
    let next: Int = (lastStored | 3) + 1 + phase.rawValue
    let (isOurs, _): (Bool, Int) = value.compareExchange(
      expected: lastStored, desired: next, ordering: .acquiringAndReleasing)
    guard isOurs else { stillwater_abandon_stack() }
    lastStored = next
  }

  /// Takes the run from its thread, unless that has beaten since `reading`.
  func seize(at reading: Int) -> Bool {
    value.compareExchange(
      expected: reading, desired: Self.seized, ordering: .acquiringAndReleasing
    ).exchanged
  }
}
