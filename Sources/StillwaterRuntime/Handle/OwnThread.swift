import CInterpose
import StillwaterKernel

/// Work that has an `OwnThread`.
package protocol ThreadWork: Work {}

/// A real thread that is an agent of a run. It runs only while it has the baton: it is one step, which
/// is parked from the start.
@available(Stillwater 1, *)
package final class OwnThread {
  private let run: Run
  private let worker: Worker = Worker()

  /// A thread that `isLent` is the process's. Its frames are never dropped, and it is given back alive.
  package init(in handle: RunHandle, isLent: Bool = false) {
    run = handle.run
    worker.loan = isLent ? .atRest : nil
  }

  /// Makes the thread's agent ready. Call it from the step that starts or wakes the thread.
  @discardableResult
  package func post(_ work: any ThreadWork) -> Agent {
    let agent = run.scheduler.spawn(work)
    run.scheduler.post(agent, to: .proceed)
    run.parking.add(Parking.ParkedStep(agent: agent, worker: worker, frame: nil))
    return agent
  }

  // Call the rest on the thread itself.

  package func attach() { worker.attach() }

  /// Returns with capture on when the agent is first picked, or with false if the run has ended before.
  package func awaitFirstPick() -> Bool {
    worker.sleepInStep()
    guard !worker.isAbandoned else { return false }
    run.parking.worker = worker
    run.scheduler.current.map(run.parking.remove)
    stillwater_set_driven_run(run.address)
    worker.points.pointee.beginJob()
    run.heartbeat.enter(.userCode)
    run.refreshThread()
    stillwater_swap_run(run.address)
    return true
  }

  /// Performs a wait from which a lent thread may be given back. Returns `nil` if it is to be.
  package func rest<Result>(in wait: () -> Result) -> Result? {
    worker.loan = .atRest
    let result = wait()
    worker.loan = .busy
    return worker.isAbandoned ? nil : result
  }

  /// Ends the agent's step with `lastAct`, and has another thread go on with the run.
  package func end(with lastAct: () -> Void) {
    stillwater_swap_run(nil)
    run.heartbeat.enter(.engine)
    lastAct()
    if let agent = run.scheduler.current { run.loop.endStep(of: agent, on: worker, isLast: true) }
    detach()
    _ = run.baton?.handOver()
  }

  /// Tells a run that has abandoned the step, or is giving the thread back, that it holds nothing now.
  package func leave() {
    detach()
    worker.noteStackIsEmpty()
  }

  private func detach() {
    stillwater_set_driven_run(nil)
    stillwater_set_points(nil)
    stillwater_set_watch(false, false, false)
  }
}
