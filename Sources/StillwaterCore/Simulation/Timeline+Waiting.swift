import StillwaterRuntime

// The waits that suspend a task of the timeline.
//
// They are here, and not beside `Timeline`, because this module is built as the user's code is. An
// optimized async function makes fewer hops, and each hop onto an actor is a step that tokens count.
@available(Stillwater 1, *)
extension Timeline {
  /// Suspends the calling task until `deadline` or its cancellation.
  package func sleep(until deadline: Int64) async throws {
    try await sleepInRun(until: deadline, delay: deadline - elapsed, isCancellable: true)
  }

  /// Returns when nothing else can run at this instant, after the clock has reached `deadline`.
  package func settle(at deadline: Int64, isolation: isolated (any Actor)? = #isolation) async {
    await withUnsafeContinuation { whenSettled(at: deadline, $0.resume) }
  }

  /// Returns the next time that the timeline is idle after other work has run, and at the latest
  /// when it is idle at `deadline`.
  package func nextIdle(by deadline: Int64, isolation: isolated (any Actor)? = #isolation) async {
    await withUnsafeContinuation { whenIdle(by: deadline, $0.resume) }
  }

  /// Returns whether the caller can be blocked, and fails the run if not.
  package func allowsBlocking(at location: SourceLine) -> Bool {
    if canBlock { return true }
    let message: String = """
      Without interposition, a wait cannot block the main actor. Call it with `await`, from an async \
      function.
      """
    fail(Finding(.misuse, message, at: location))
    return false
  }
}
