import StillwaterDispatch

@available(Stillwater 1, *)
extension Simulation {
  /// A standard clock that runs on a simulation's timeline.
  public struct Clock: _Concurrency.Clock {
    /// A point in a run's virtual time.
    public struct Instant: InstantProtocol {
      /// The time from the start of the run.
      public let offset: Duration

      /// The instant that is `duration` later.
      public func advanced(by duration: Duration) -> Instant {
        let (sum, overflow): (Int128, Bool) = offset.attoseconds.addingReportingOverflow(
          duration.attoseconds)
        return Instant(offset: overflow ? duration : Duration(attoseconds: sum))
      }

      /// The time from this instant to `other`.
      public func duration(to other: Instant) -> Duration {
        other.offset - offset
      }

      /// Whether `left` is earlier than `right`.
      public static func < (left: Instant, right: Instant) -> Bool {
        left.offset < right.offset
      }
    }

    let run: Run

    /// The current virtual time.
    public var now: Instant { Instant(offset: .nanoseconds(run.elapsed)) }

    /// One nanosecond.
    public var minimumResolution: Duration { .nanoseconds(1) }

    /// Suspends until `deadline` in virtual time, exactly: the tolerance is ignored.
    public func sleep(until deadline: Instant, tolerance: Duration? = nil) async throws {
      try Task.checkCancellation()
      guard run.allows("sim.clock", at: run.settings.location) else { throw CancellationError() }
      try await run.sleep(until: min(deadline.offset.saturatedNanoseconds, Run.endOfTime))
    }
  }
}

@available(Stillwater 1, *)
extension Run {
  /// Suspends the calling task, which must be on the timeline, until `deadline` or its cancellation.
  package func sleep(until deadline: Int64) async throws {
    guard let callingStep else { return }
    nonisolated(unsafe) let timer: ClockTimer = ClockTimer(for: callingStep, deadline: deadline)
    try await withTaskCancellationHandler {
      try await withUnsafeThrowingContinuation(timer.start)
    } onCancel: {
      onTimeline { timer.cancel() }
    }
  }
}

/// The timer behind one sleep on a simulation's clock.
@available(Stillwater 1, *)
private final class ClockTimer: Step {
  let deadline: Int64
  private let sleeper: Step
  private var continuation: UnsafeContinuation<Void, any Error>?

  init(for sleeper: Step, deadline: Int64) {
    self.sleeper = sleeper
    self.deadline = deadline
    super.init(continuing: sleeper)
  }

  func start(_ continuation: UnsafeContinuation<Void, any Error>) {
    guard !isCancelled else { return continuation.resume(throwing: CancellationError()) }
    self.continuation = continuation
    (sleeper as? TaskStep)?.clockDeadline = deadline
    run.setTimer(self, at: deadline)
  }

  func cancel() {
    isCancelled = true
    end(with: .failure(CancellationError()))
  }

  override func perform() {
    let task: TaskStep? = sleeper as? TaskStep
    task?.isWakingFromSleep = true
    end(with: .success(()))
    task?.isWakingFromSleep = false
  }

  override var owner: Step { sleeper }

  private func end(with result: Result<Void, any Error>) {
    guard let continuation else { return }
    self.continuation = nil
    (sleeper as? TaskStep)?.clockDeadline = nil
    continuation.resume(with: result)
  }
}
