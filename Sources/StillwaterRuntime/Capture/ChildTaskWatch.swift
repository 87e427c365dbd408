import CInterpose

/// Tells whether a task group's child has finished. Swift Testing runs each test as one.
package final class ChildTaskWatch: @unchecked Sendable {
  private let task: UnsafeMutableRawPointer

  /// Watches the calling task, if it is a task group's child.
  package init?() {
    guard let task = stillwater_current_task(),
      stillwater_task_is_child(task), !stillwater_task_is_async_let(task)
    else { return nil }
    self.task = task
    stillwater_retain_task(task)
  }

  deinit { stillwater_release_task(task) }

  package var isFinished: Bool { stillwater_task_is_finished(task) }
}
