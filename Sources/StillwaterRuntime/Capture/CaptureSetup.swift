import CInterpose

/// The synchronous half of the start-up check, which reads the runtime's own structures.
@available(Stillwater 1, *)
package enum CaptureSetup {
  /// What a search that calls itself complete must add about this way of capturing.
  package static var coverageCaveat: String? { Capture.coverageCaveat }

  package static var seesInsideSteps: Bool { Capture.seesInsideSteps }

  /// Whether the caller is a simulated task, and is known for an `async let`.
  package static var isInAsyncLet: Bool { SimulatedTask.current?.isAsyncLet == true }

  /// Returns what is wrong, if capture cannot work. Call it once, from a task on the `RunQueue`.
  package static func install() -> String? {
    guard let task: UnsafeMutableRawPointer = stillwater_current_task(),
      stillwater_job_task(task) == task, stillwater_task_mark(task) == nil,
      stillwater_task_is_runnable(task), stillwater_task_has_executor_preference(task)
    else { return "the runtime's tasks are not laid out as expected." }
    if let problem: String = Capture.install() ?? RequestGuard.install() { return problem }
    EnqueueHookModel.watch(ownsHook: !Capture.controlsDispatch)
    stillwater_install_trap_hooks(.all)
    return nil
  }
}
