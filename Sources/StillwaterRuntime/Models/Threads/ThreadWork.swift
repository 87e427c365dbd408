import CInterpose
import StillwaterKernel

/// Work that has a real thread of its own: one step, which is parked from the start.
@available(Stillwater 1, *)
protocol ThreadWork: Work {}

@available(Stillwater 1, *)
extension ThreadWork {
  /// Call it on that thread, when the step is first picked. It turns capture on.
  func begin(on worker: Worker, in run: Run) {
    run.parking.worker = worker
    run.scheduler.current.map(run.parking.remove)
    stillwater_set_driven_run(run.address)
    worker.points.pointee.beginJob()
    run.heartbeat.enter(.userCode)
    run.refreshThread()
    stillwater_swap_run(run.address)
  }
}
