import Synchronization

/// Shows the watchdog that a run is moving, and lets it take over one that is not.
@available(Stillwater 1, *)
struct Heartbeat: ~Copyable, Sendable {
  enum Phase: Int {
    /// We are picking or parking, so the watchdog must keep out.
    case engine
    case userCode
    case outsideWork
    /// Waiting for the real main queue, or for a queue or actor that a real thread holds.
    case realCounterpart
  }

  private static let seized: Int = -1

  /// A count of beats, times four, plus the phase.
  private let value: Atomic<Int> = Atomic(0)

  var reading: Int { value.load(ordering: .acquiring) }
  var isSeized: Bool { reading == Self.seized }

  static func phase(of reading: Int) -> Phase {
    reading == seized ? .engine : Phase(rawValue: reading % 4) ?? .engine
  }

  /// Beats. If the watchdog has ended the run in the meantime, this thread ends here instead.
  func enter(_ phase: Phase) {
    let last = reading
    guard last != Self.seized, replace(last, with: (last | 3) + 1 + phase.rawValue) else {
      Worker.abandonStep()
    }
  }

  /// Keeps the watchdog out while `body` uses the run. That is no beat: a loop that only passes points
  /// is still stuck.
  func holdingOffWatchdog<Result>(_ body: () -> Result) -> Result {
    let last = reading
    guard last != Self.seized, replace(last, with: last & ~3) else { Worker.abandonStep() }
    defer { value.store(last, ordering: .releasing) }
    return body()
  }

  static func isSameBeat(_ first: Int, _ second: Int) -> Bool { first | 3 == second | 3 }

  /// Takes the run from its thread, unless that has beaten since `reading`.
  func seize(at reading: Int) -> Bool {
    replace(reading, with: Self.seized)
  }

  private func replace(_ old: Int, with new: Int) -> Bool {
    value.compareExchange(expected: old, desired: new, ordering: .acquiringAndReleasing).exchanged
  }
}
