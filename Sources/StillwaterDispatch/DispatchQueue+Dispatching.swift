import Dispatch

extension DispatchQueue: DelayedDispatching {
  /// Submits `work` with `async`.
  public func dispatch(_ work: @escaping @Sendable () -> Void) {
    async(execute: work)
  }

  /// Submits `work` with `asyncAfter`. Cancelling releases the closure at once.
  @discardableResult
  public func dispatch(
    after delay: Duration, _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    let pending: PendingWork = PendingWork(work)
    // A work item may be cancelled from any thread.
    nonisolated(unsafe) let item: DispatchWorkItem = DispatchWorkItem { pending.take()?() }
    // On a 32-bit watch, an `Int` holds only two seconds' worth of nanoseconds.
    let (seconds, rest) = delay.saturatedNanoseconds.quotientAndRemainder(dividingBy: 1_000_000_000)
    let deadline: DispatchTime = .now() + .seconds(Int(clamping: seconds)) + .nanoseconds(Int(rest))
    asyncAfter(deadline: deadline, execute: item)
    return ScheduledWork {
      item.cancel()
      _ = pending.take()
    }
  }
}

/// Holds a closure until it runs or is cancelled. A cancelled work item would hold on to it.
private final class PendingWork: @unchecked Sendable {
  // `Mutex` would raise the oldest system that an app can ship this on.
  private let lock: DispatchQueue = DispatchQueue(label: "org.stillwater.pending-work")
  private var work: (@Sendable () -> Void)?

  init(_ work: @escaping @Sendable () -> Void) {
    self.work = work
  }

  func take() -> (@Sendable () -> Void)? {
    lock.sync {
      defer { work = nil }
      return work
    }
  }
}
