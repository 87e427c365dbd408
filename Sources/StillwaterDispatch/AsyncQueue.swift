import Dispatch

/// Runs work on a Dispatch queue, and returns without waiting for it.
public struct AsyncQueue: DelayedDispatching {
  /// The main queue.
  public static let main: AsyncQueue = AsyncQueue(queue: .main)
  /// The global queue of default quality of service.
  public static let global: AsyncQueue = AsyncQueue(queue: .global())
  /// The global queue of background quality of service.
  public static let background: AsyncQueue = AsyncQueue(queue: .global(qos: .background))

  private let queue: DispatchQueue

  /// Wraps `queue`.
  public init(queue: DispatchQueue) {
    self.queue = queue
  }

  /// Submits `work` with `async`.
  public func dispatch(_ work: @escaping @Sendable () -> Void) {
    queue.dispatch(work)
  }

  /// Submits `work` with `asyncAfter`.
  @discardableResult
  public func dispatch(
    after delay: Duration, _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    queue.dispatch(after: delay, work)
  }
}
