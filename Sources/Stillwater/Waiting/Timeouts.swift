import Dispatch

/// Suspends for `delay`, of virtual time inside a simulation. Throws if the task is cancelled.
@available(Stillwater 1, *)
func pause(for delay: Duration, isolation: isolated (any Actor)? = #isolation) async throws {
  try Task.checkCancellation()
  if delay <= .zero {
    await Task.yield()
  } else if let timeline: Timeline = Timeline.current {
    try await timeline.sleep(until: timeline.deadline(after: delay))
  } else {
    await Signal().wait(timeout: delay)
  }
  try Task.checkCancellation()
}

/// A queue of its own gets a thread even when the tests keep every shared one busy.
@available(Stillwater 1, *)
private let timerQueue: DispatchQueue = DispatchQueue(label: "Stillwater.timeouts")

@available(Stillwater 1, *)
func scheduleInRealTime(
  after delay: Duration, _ work: @escaping @Sendable () -> Void
) -> ScheduledWork {
  timerQueue.dispatch(after: delay, work)
}

/// Returns whether a wait may go ahead, and reports a misuse if not.
@available(Stillwater 1, *)
func isValid(timeout: Duration, at location: SourceLine) -> Bool {
  if timeout >= .zero { return true }
  let message: String = "A wait cannot take a negative time: pass zero or more, not \(timeout)."
  reportFailure(.misuse, message, at: location)
  return false
}
