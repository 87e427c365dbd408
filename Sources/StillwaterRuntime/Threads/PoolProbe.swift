import Synchronization

/// Tells whether the shared pool, which other tests may be keeping busy, gets round to new work.
@available(Stillwater 1, *)
final class PoolProbe: Sendable {
  private let pendingCount: Atomic<Int> = Atomic(0)

  /// Whether work that was enqueued before the last `send` may still be waiting for a thread.
  var isPoolBusy: Bool { pendingCount.load(ordering: .relaxed) > 0 }

  func send() {
    guard !isPoolBusy else { return }
    // Each priority has threads of its own.
    for priority in [TaskPriority.high, .medium, .low] {
      pendingCount.add(1, ordering: .relaxed)
      Task.detached(priority: priority) { self.pendingCount.subtract(1, ordering: .relaxed) }
    }
  }
}
