import CInterpose
import StillwaterKernel
import StillwaterSearch

/// One stretch of an agent's code, performed while the real thing behind its lane is held.
///
/// The scheduler keeps the run's own agents out of the lane. But tests that are not simulated may be
/// using the same real queue or actor at the same time, and must be kept out too.
@available(Stillwater 1, *)
struct Step {
  private let work: any Work
  private let run: Run

  static func perform(_ work: any Work, holding lane: Lane?, access: Access, in run: Run) {
    guard let lane, let real = lane.counterpart, lane.kind != .globalQueue
    else { return perform(work, in: run) }
    run.heartbeat.enter(.realCounterpart)
    // A real `sync` on a queue that leads to main would wait for the very thread that we hold.
    if lane.leadsToMain { return performHoldingMainQueue(work, in: run) }
    var step = Step(work: work, run: run)
    let didReturn = withUnsafeMutablePointer(to: &step) { step in
      let call: @convention(c) (UnsafeMutableRawPointer) -> Void = { step in
        let step = step.load(as: Step.self)
        Step.perform(step.work, in: step.run)
      }
      return lane.kind == .actor
        ? RealActor.hold(real, calling: call, with: step)
        : stillwater_with_queue_held(real, access == .exclusive, call, step)
    }
    if !didReturn { Worker.abandonStep() }
  }

  private static func performHoldingMainQueue(_ work: any Work, in run: Run) {
    guard let lease = run.baton?.mainQueueLease else { return }
    lease.beginStep()
    if run.heartbeat.isSeized { lease.release() }
    perform(work, in: run)
    lease.endStep()
  }

  private static func perform(_ work: any Work, in run: Run) {
    run.heartbeat.enter(.userCode)
    run.asUserCode { run.capture.perform(work) }
    run.heartbeat.enter(.engine)
    stillwater_release_messages(!run.journal.isSealed)
  }
}

@available(Stillwater 1, *)
extension Lane {
  /// The executor that a task's job must run on here. It is the generic one for a queue.
  var executor: StillwaterExecutor {
    switch kind {
    case .main: .main
    case .actor: StillwaterExecutor(identity: counterpart, implementation: 0)
    case .serialQueue, .concurrentQueue, .globalQueue: .generic
    }
  }

  fileprivate var leadsToMain: Bool { kind == .main || target?.leadsToMain == true }
}
