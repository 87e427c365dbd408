import CInterpose

/// The synchronous half of the start-up check, which reads the runtime's own structures.
@available(Stillwater 1, *)
package enum CaptureSetup {
  /// What a search that calls itself complete must add about this way of capturing.
  package static var coverageCaveat: String? { Capture.coverageCaveat }

  /// What this process lacks, for the start-up check to say once.
  package static var warnings: [String] { Capture.warnings }

  /// What an outcome must add about work that no run in this process controls.
  package static var uncontrolledWork: String? { Capture.uncontrolledWork }

  package static var seesInsideSteps: Bool { Capture.seesInsideSteps }

  /// Whether the caller is a simulated task, and is known for an `async let`.
  package static var isInAsyncLet: Bool { SimulatedTask.current?.isAsyncLet == true }

  /// Returns what is wrong, if capture cannot work. Call it once, from a task on the `RunQueue`.
  package static func install() -> String? {
    guard MemoryLayout<UInt>.size == 8 else { return "it needs a 64-bit processor." }
    guard stillwater_can_lock_actors() else { return "it needs macOS 15.4 or iOS 18.4." }
    guard let task = stillwater_current_task(),
      stillwater_job_task(task) == task, stillwater_task_mark(task) == nil,
      stillwater_task_is_runnable(task), stillwater_task_has_executor_preference(task)
    else { return "the runtime's tasks are not laid out as expected." }
    if let problem = Capture.install() ?? RequestGuard.install() { return problem }
    EnqueueHook.watch(ownsHook: !Capture.controlsDispatch)
    stillwater_install_trap_hooks(.all)
    return nil
  }
}
