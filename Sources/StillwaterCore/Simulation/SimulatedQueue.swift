import CInterpose
import StillwaterDispatch

/// What `sim.queue(_:)` returns: a serial lane with no real queue behind it.
@available(Stillwater 1, *)
final class SimulatedQueue: DelayedDispatching, @unchecked Sendable {
  private let run: Run
  private let lane: Lane
  private let name: String
  private let location: SourceLine

  init(label: String, in run: Run, at location: SourceLine) {
    self.run = run
    self.location = location
    lane = Lane(in: run, width: .serial, real: .none) { "\"\(label)\"" }
    name = "block on \"\(label)\""
  }

  func dispatch(_ work: @escaping @Sendable () -> Void) {
    dispatch(after: .zero, work)
  }

  @discardableResult
  func dispatch(after delay: Duration, _ work: @escaping @Sendable () -> Void) -> ScheduledWork {
    guard run.allows("A queue of sim.queue(_:)", at: location, fromAnyThread: true) else {
      return ScheduledWork {}
    }
    let place: Place = .queued(stillwater_nearest_frames())
    return run.schedule(on: lane, after: delay, name: name, place: place, work)
  }
}
