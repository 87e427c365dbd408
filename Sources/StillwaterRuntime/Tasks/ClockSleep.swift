import StillwaterKernel

/// The timer of one sleep on `sim.clock`, or in one of our doubles.
@available(Stillwater 1, *)
package final class ClockSleep: VirtualTimer, Work, Reportable, @unchecked Sendable {
  package private(set) var isLive: Bool = true
  private let timeline: Timeline
  private let deadline: Int64
  private let owner: Agent
  private let sleeper: SimulatedTask? = .current
  private var continuation: UnsafeContinuation<Void, any Error>?

  /// Returns `nil` if the caller is in no step.
  package init?(on timeline: Timeline, until deadline: Int64) {
    guard let owner = timeline.callingAgent else { return nil }
    (self.timeline, self.deadline, self.owner) = (timeline, deadline, owner)
  }

  package var name: String? { sleeper?.name }
  package var isTask: Bool { true }

  package func start(_ continuation: UnsafeContinuation<Void, any Error>) {
    guard isLive else { return continuation.resume(throwing: CancellationError()) }
    self.continuation = continuation
    sleeper?.sleep.clockDeadline = deadline
    timeline.run.scheduler.clock.add(self, at: deadline)
  }

  /// Safe on any thread.
  package func cancel() {
    timeline.perform { [self] in
      isLive = false
      end(with: .failure(CancellationError()))
    }
  }

  package func fire(inPlace: Bool) {
    let scheduler = timeline.run.scheduler
    scheduler.post(scheduler.spawn(self, actingFor: owner))
  }

  package func perform() {
    sleeper?.sleep.isEnding = true
    end(with: .success(()))
    sleeper?.sleep.isEnding = false
  }

  package func discard() {}

  private func end(with result: Result<Void, any Error>) {
    guard let continuation = continuation.take() else { return }
    sleeper?.sleep.clockDeadline = nil
    continuation.resume(with: result)
  }
}
