import CInterpose

/// A replacement that a run has seen for the runtime's hook for its global executor.
///
/// A run hands some of its tasks' jobs to the scheduler before they get to that hook. If its own code has
/// replaced the hook, it sends those to the main actor too. Any other replacement would apply by half, and the run
/// is refused.
struct EnqueueHook {
  nonisolated(unsafe) private static var hook: UnsafeMutablePointer<UInt>?
  nonisolated(unsafe) private static var expected: UInt = 0

  /// Whether the run's own code has replaced it, and not another test.
  let isRunsOwn: Bool
  let replacement: UInt? = EnqueueHook.hook?.pointee

  static var isReplaced: Bool { hook.map { $0.pointee != expected } == true }

  /// Call it once, when capture has been installed and before any run.
  static func watch(ownsHook: Bool) {
    hook = stillwater_enqueue_hook()
    expected = ownsHook ? hook?.pointee ?? 0 : 0
  }

  /// For a run that has ended before its code could put the hook back.
  func restore() {
    if isRunsOwn && Self.hook?.pointee == replacement { Self.hook?.pointee = Self.expected }
  }
}
