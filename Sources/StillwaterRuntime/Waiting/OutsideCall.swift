/// One piece of real work that a run waits for, such as a call of `sim.outside`.
@available(Stillwater 1, *)
package final class OutsideCall: @unchecked Sendable {
  /// Lets the task or step that waits for the call go on, if one does.
  package var resumeCaller: (() -> Void)?
  /// Set, on the timeline, when the real work is done.
  package private(set) var result: (any Sendable)?
  /// Set while the real work is held back.
  var start: (() -> Void)?
  /// Agents with a ticket up to this one were posted before the call.
  var ticket: Int = 0
  /// How many of those were queued behind parked steps at the last glance.
  var olderQueuedCount: Int = 0
  private let run: Run

  /// The timeline calls `start` when it first waits for the call, so that real work which is held
  /// back until then never races with the steps that were ready before it. It is safe on any thread.
  package init(on timeline: Timeline, start: (() -> Void)? = nil) {
    run = timeline.run
    self.start = start
    timeline.perform { self.run.outside.add(self) }
  }

  /// It is safe on any thread.
  package func finish(with result: any Sendable) {
    run.inbox.post(Arrival(cause: .expected, task: nil) { self.result = result })
  }
}
