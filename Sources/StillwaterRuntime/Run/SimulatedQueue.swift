import CInterpose
import StillwaterDispatch
import StillwaterKernel

/// What `sim.queue(_:)` returns: a serial lane with no real queue behind it.
@available(Stillwater 1, *)
package final class SimulatedQueue: DelayedDispatching, @unchecked Sendable {
  private let timeline: Timeline
  private let label: String
  private let location: SourceLine
  /// Made at its first use, on the timeline. The queue itself may be made on any thread.
  private lazy var lane: Lane = Lane(
    .serialQueue, in: timeline.run.scheduler, named: .computed { [label] in label })

  package init(label: String, on timeline: Timeline, at location: SourceLine) {
    self.timeline = timeline
    self.label = "\"\(label)\""
    self.location = location
  }

  package func dispatch(_ work: @escaping @Sendable () -> Void) {
    dispatch(after: .zero, work)
  }

  @discardableResult
  package func dispatch(
    after delay: Duration, _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    guard timeline.allows("A queue of sim.queue(_:)", at: location, fromAnyThread: true) else {
      return ScheduledWork {}
    }
    let place: Place = .queued(stillwater_nearest_frames())
    let block = ClosureWork(name: "block on \(label)", place: place, work)
    let scheduled = timeline.schedule(block, on: self.lane, after: delay)
    if timeline.canBlock {
      withoutCapture { timeline.run.points.offerAfterSignal() }
    }
    return scheduled
  }
}
