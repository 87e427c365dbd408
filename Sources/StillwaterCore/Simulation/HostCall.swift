import Synchronization

/// The result of one `Host.run`, which comes from the host's task or from its crash, whichever is first.
///
/// The caller cannot await that task itself, since a task whose host has crashed never ends.
@available(Stillwater 1, *)
final class HostCall<Value: Sendable>: Sendable {
  private struct State {
    var result: Result<Value, any Error>?
    var caller: UnsafeContinuation<Value, any Error>?
  }

  private let state: Mutex<State> = Mutex(State())

  func finish(with result: Result<Value, any Error>) {
    let caller = state.withLock { state in
      state.result = state.result ?? result
      return state.caller.take()
    }
    caller?.resume(with: result)
  }

  func value(cancelling task: Task<Void, Never>, isolation: isolated (any Actor)? = #isolation)
    async throws -> Value
  {
    try await withTaskCancellationHandler {
      try await withUnsafeThrowingContinuation { caller in
        let result = state.withLock { state in
          if state.result == nil { state.caller = caller }
          return state.result
        }
        if let result { caller.resume(with: result) }
      }
    } onCancel: {
      // The handlers of a task that has been killed are its host's code.
      if state.withLock({ $0.result == nil }) { task.cancel() }
    }
  }
}
