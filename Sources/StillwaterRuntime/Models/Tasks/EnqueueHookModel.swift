import CInterpose

/// Refuses a run in which the runtime's hook for its global executor has been replaced.
///
/// A run hands some of its tasks' jobs to the scheduler before they get to that hook, so the hook
/// would apply by half. It is made when a replacement is first seen.
@available(Stillwater 1, *)
final class EnqueueHookModel: Model {
  nonisolated(unsafe) private static var hook: UnsafeMutablePointer<UInt>?
  nonisolated(unsafe) private static var expected: UInt = 0

  private unowned(unsafe) let run: Run
  private let replacement: UInt?
  private let isRunsOwn: Bool

  /// Call it once, when capture has been installed and before any run.
  static func watch(ownsHook: Bool) {
    hook = stillwater_enqueue_hook()
    expected = ownsHook ? hook?.pointee ?? 0 : 0
  }

  static var isHookReplaced: Bool { hook.map { $0.pointee != expected } == true }

  /// The run goes on, so that whatever replaced the hook gets to put it back.
  init(run: Run) {
    self.run = run
    replacement = Self.hook?.pointee
    isRunsOwn = run.scheduler.stepCount > 0
    if run.settings.scope != .probe { run.journal.record(.escaped(.enqueueHook, place: .unknown)) }
  }

  func runWillFreeze() {
    if isRunsOwn && Self.hook?.pointee == replacement { Self.hook?.pointee = Self.expected }
  }
}
