import CInterpose
import StillwaterKernel

/// Takes a run from one step to the next, and decides what happens when no step is ready.
@available(Stillwater 1, *)
final class StepLoop {
  private unowned(unsafe) let run: Run
  private let scheduler: Scheduler
  private var busySteps: Streak
  private(set) var stepCountAtLastTick: Int = 0

  init(run: Run) {
    self.run = run
    scheduler = run.scheduler
    busySteps = Streak(limit: scheduler.rules.stepStreakBeforeOutsideWork)
  }

  /// Performs steps on this thread. Returns true when the run is over, and false when the baton has
  /// gone to the thread of a parked step.
  func drive(on worker: Worker) -> Bool {
    run.parking.worker = worker
    stillwater_set_driven_run(run.address)
    defer { stillwater_set_driven_run(nil) }
    // A thread that had to park has picked the first agent already.
    while let agent: Agent = scheduler.current ?? nextAgent() {
      guard agent.pending.kind == .begin, let work: any Work = agent.work else {
        run.parking.passBaton(to: agent)
        return false
      }
      Step(work, in: run).perform(holding: agent.lane, access: agent.pending.access)
      scheduler.endStep()
    }
    return true
  }

  /// Returns the agent that goes next, moving the clock if need be, or `nil` when the run is over.
  func nextAgent() -> Agent? {
    guard !scheduler.isStopped else { return nil }
    for model: any Model in run.models {
      model.stepDidEnd()
    }
    if busySteps.mustGiveWay() { run.outside.glance() }
    run.capture.catchUp()
    while !scheduler.isStopped {
      if let agent: Agent = scheduler.next() {
        if !agent.isObserving { run.idle.noteStep() }
        return agent
      }
      if !scheduler.isStopped { becomeIdle() }
    }
    return nil
  }

  /// Does the first of these that applies, and so either makes progress or ends the run.
  private func becomeIdle() {
    if run.capture.flush() || run.outside.deliverArrivals() { return }
    let unfinished: UnfinishedWork = UnfinishedWork(of: run)
    if run.hasBodyReturned && run.outside.hasWaitingTask && unfinished.leaveOutsideWork() { return }
    if run.outside.wait() || run.idle.wake() { return }
    scheduler.clock.discardDeadTimers()
    if scheduler.readyCount > 0 { return }
    if run.hasBodyReturned { return unfinished.windUp() }
    if scheduler.clock.advance() { return fireTimers() }
    if run.capture.awaitLateWake() { return }
    run.tasks.retireFinished()
    run.stop(with: StallReport(of: run).deadlock)
  }

  private func fireTimers() {
    run.elapsed.store(scheduler.clock.now, ordering: .relaxed)
    stepCountAtLastTick = scheduler.stepCount
    // Even a timer that a polled condition set may change what that condition sees.
    run.idle.noteProgress()
    scheduler.fireDueTimers()
  }
}
