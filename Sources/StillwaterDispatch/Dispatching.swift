/// Somewhere to run work. Take one in place of a `DispatchQueue`, and a test can pass its own.
public protocol Dispatching: Sendable {
  /// Runs `work`, now or later, as the queue sees fit.
  func dispatch(_ work: @escaping @Sendable () -> Void)
}

/// A queue that can also run work after a delay.
public protocol DelayedDispatching: Dispatching {
  /// Runs `work` once `delay` has passed, unless it is cancelled first.
  ///
  /// A negative delay counts as zero.
  @discardableResult
  func dispatch(after delay: Duration, _ work: @escaping @Sendable () -> Void) -> ScheduledWork
}
