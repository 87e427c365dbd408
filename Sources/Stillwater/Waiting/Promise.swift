import Synchronization

/// A value that any thread may set, once, and that one caller waits for.
@available(Stillwater 1, *)
final class Promise<Value: Sendable>: Sendable {
  private struct State {
    var value: Value?
    var waiter: (@Sendable (Value) -> Void)?
  }

  private let state: Mutex<State> = Mutex(State())

  /// The value, if it has been set.
  var current: Value? {
    state.withLock { (state: inout State) in state.value }
  }

  /// Sets the value, unless it has been set before.
  func resolve(_ value: Value) {
    let waiter: (@Sendable (Value) -> Void)? = state.withLock { (state: inout State) in
      guard state.value == nil else { return nil }
      state.value = value
      return state.waiter.take()
    }
    waiter?(value)
  }

  /// Calls `waiter` with the value, now or when it is set.
  func whenResolved(_ waiter: @escaping @Sendable (Value) -> Void) {
    let value: Value? = state.withLock { (state: inout State) in
      if state.value == nil { state.waiter = waiter }
      return state.value
    }
    if let value { waiter(value) }
  }

  /// Waits for the value. `onCancel` must see to it that there is one.
  func value(
    isolation: isolated (any Actor)? = #isolation, onCancel: @Sendable () -> Void
  ) async -> Value {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { (continuation: UnsafeContinuation<Value, Never>) in
        whenResolved { continuation.resume(returning: $0) }
      }
    } onCancel: {
      onCancel()
    }
  }
}
