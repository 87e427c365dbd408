#if !INTERPOSED
  import CInterpose
  import Dispatch
  import StillwaterKernel

  /// The main actor's executor as a run's code sees it. Its jobs become steps on the run's main lane.
  ///
  /// The runtime asks for that executor whenever a function needs it, so other tests keep the real one.
  @available(Stillwater 1, *)
  final class MainExecutorHook: SerialExecutor {
    private static let shared: MainExecutorHook = MainExecutorHook()
    nonisolated(unsafe) static let reference: StillwaterExecutor = StillwaterExecutor(
      shared.asUnownedSerialExecutor())

    /// Returns false if the runtime has no such hook.
    static func install() -> Bool {
      stillwater_hook_main_executor(reference) {
        stillwater_current_run() != nil || Membership.runOfCaller != nil
      }
    }

    func enqueue(_ job: UnownedJob) {
      let address = unsafeBitCast(job, to: UnsafeMutableRawPointer.self)
      if let task = stillwater_job_task(address), let run = Membership.owner(of: task) {
        return JobDelivery(to: run).deliver(task) {
          if task == address {
            JobDelivery.post($0, to: Self.reference)
          } else {
            $0.post(address, isOnMain: true)
          }
        }
      }
      if stillwater_job_task(address) == nil, let run = stillwater_current_run().map(Run.at) {
        return run.tasks.postDeinit(on: run.mainLane) { stillwater_run_job(address, .main) }
      }
      // This executor has been kept by code that is no run's.
      DispatchQueue.main.async { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
    }

    /// The runtime asks this only of a caller that is not one of this executor's jobs.
    func checkIsolated() {
      dispatchPrecondition(condition: .onQueue(.main))
    }
  }
#endif
