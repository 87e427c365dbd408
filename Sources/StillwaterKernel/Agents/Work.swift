/// The code that an agent runs. The kernel decides when, and never looks inside.
package protocol Work: AnyObject {
  /// Runs one step. The caller has the agent's lane, and has captured its thread.
  func perform()

  /// Whether the step that has just ended was the last. True by default: only a task has several.
  var isFinished: Bool { get }

  /// Whether work that waits for a deadline is still a reason to move the clock. True by default.
  var isWanted: Bool { get }

  /// Tells the code of the next step from other code, in this process. Zero by default.
  var code: UInt { get }

  /// Whether all that its steps share is announced as they use it. False by default.
  var announcesUses: Bool { get }

  /// Called in place of `perform` when work that has not begun is dropped.
  func discard()
}

extension Work {
  package var isFinished: Bool { true }
  package var isWanted: Bool { true }
  package var code: UInt { 0 }
  package var announcesUses: Bool { false }
  package func discard() {}
}

/// Work that a search may cancel at any scheduling point.
package protocol CancellableWork: Work {
  var agent: Agent { get }

  /// The work of the step that cancels this, which runs its cancellation handlers.
  func makeCancellation() -> any Work

  /// Whether the cancellation is aimed at the code that `agent` runs.
  func isAimed(at agent: Agent) -> Bool
}

extension CancellableWork {
  package func isAimed(at agent: Agent) -> Bool { self.agent === agent }
}
