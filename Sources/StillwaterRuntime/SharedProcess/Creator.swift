import CInterpose

/// A test's task, as the maker of the tasks in a fixture that is older than the test's runs.
@available(Stillwater 1, *)
package struct Creator: Sendable {
  /// Zero stands for all code that is in no task, such as XCTest's `setUp`.
  private let id: UInt64 = stillwater_creator_id()

  /// The caller.
  package init() {}

  /// Whether any such task has yet to reach its first suspension. Until it has, a run that gives it
  /// work wakes nothing, and so cannot tell.
  package var hasStartingTasks: Bool {
    stillwater_has_first_jobs(id) || stillwater_has_first_jobs(0)
  }

  /// Call it before a task blocks its thread for a search, so that the search does not wait for it.
  package static func noteCallerWillBlock() {
    stillwater_end_first_job()
  }

  func made(_ task: UnsafeMutableRawPointer) -> Bool {
    var creator: UInt64 = 0
    return stillwater_task_creator(task, &creator) && creator == id && id != 0
  }
}
