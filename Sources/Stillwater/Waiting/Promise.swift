import Synchronization

/// A value that any thread may set, once, and that one task waits for.
@available(Stillwater 1, *)
final class Promise<Value: Sendable>: Sendable {
  private struct State {
    var value: Value?
    var continuation: UnsafeContinuation<Value, Never>?
  }

  private let state: Mutex<State> = Mutex(State())

  /// The value, if it has been set.
  var current: Value? {
    state.withLock { (state: inout State) in state.value }
  }

  /// Sets the value, unless it has been set before.
  func resolve(_ value: Value) {
    let waiter: UnsafeContinuation<Value, Never>? = state.withLock { (state: inout State) in
      guard state.value == nil else { return nil }
      state.value = value
      return state.continuation.take()
    }
    waiter?.resume(returning: value)
  }

  /// Waits for the value. `onCancel` must see to it that there is one.
  func value(
    isolation: isolated (any Actor)? = #isolation, onCancel: @Sendable () -> Void
  ) async -> Value {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { (continuation: UnsafeContinuation<Value, Never>) in
        let value: Value? = state.withLock { (state: inout State) in
          if state.value == nil { state.continuation = continuation }
          return state.value
        }
        if let value { continuation.resume(returning: value) }
      }
    } onCancel: {
      onCancel()
    }
  }
}
