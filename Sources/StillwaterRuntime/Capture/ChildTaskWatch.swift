import CInterpose

/// Tells whether a task group's child has finished. Swift Testing runs each test as one.
@available(Stillwater 1, *)
package struct ChildTaskWatch: @unchecked Sendable {
  private let task: AnyObject

  /// Watches the calling task, if it is a task group's child.
  package init?() {
    guard let task: UnsafeMutableRawPointer = stillwater_current_task(),
      stillwater_task_is_child(task), !stillwater_task_is_async_let(task)
    else { return nil }
    self.task = unsafeBitCast(task, to: AnyObject.self)
  }

  package var isFinished: Bool {
    stillwater_task_is_finished(Unmanaged.passUnretained(task).toOpaque())
  }
}
