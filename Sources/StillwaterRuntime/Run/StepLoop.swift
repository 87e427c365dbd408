import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Takes a run from one step to the next, and decides what happens when no step is ready.
@available(Stillwater 1, *)
final class StepLoop: RunPart {
  /// Set if the search may move the clock while work is ready.
  private(set) var drift: Drift?
  private(set) var pool: NarrowPool?
  var invariants: Invariants?
  /// How often the user's code has passed a point.
  private(set) var pointCount: Int = 0
  private(set) var stepCountAtLastTick: Int = 0
  /// A timeline that is never idle waits a moment for `sim.outside` after this many steps.
  private var busySteps: Streak = Streak(limit: 1_000)

  func allowDrift(of allowance: Int64) {
    drift = Drift(of: allowance, in: run)
    watchPicks()
  }

  /// Lets the search decide whether `agent`, which has begun to wait, has taken the pool's last thread.
  func narrowPool(to agent: Agent) {
    guard scheduler.picker.pickLiberty(below: 2, for: agent) == 1 else { return }
    pool = NarrowPool(heldBy: agent, in: run)
    run.tracer?.note("has no thread left", isForced: true, by: "the pool")
    scheduler.events.detail(.unknownUse)
    watchPicks()
  }

  /// Tells a detailed trail of what has changed with no event, since the last place where the search could switch.
  func announceSideEffects() {
    run.tasks.announceUses()
    if drift?.noticeNewTimer() == true { scheduler.events.detail(.unknownUse) }
  }

  private func watchPicks() {
    scheduler.holdsBack = { [unowned(unsafe) self] in
      pool?.holdsBack($0) == true || drift?.holdsBack($0) == true
    }
  }

  /// Performs steps on this thread. Returns true when the run is over, and false when the baton has
  /// gone to another thread.
  func drive(on worker: Worker) -> Bool {
    let run: Run = run
    run.parking.worker = worker
    stillwater_set_driven_run(run.address)
    defer { stillwater_set_driven_run(nil) }
    // A thread that had to park has picked the first agent already.
    var picked: Agent? = scheduler.current
    while let agent = picked.take() ?? nextAgent() {
      guard agent.pending.kind == .begin, let work = agent.work else {
        run.parking.passBaton(to: agent)
        return false
      }
      worker.points.pointee.beginJob()
      let isVague = scheduler.events.isDetailed && !work.announcesUses
      if isVague { scheduler.events.detail(.touch(.system)) }
      Step.perform(work, holding: agent.lane, access: agent.pending.access, in: run)
      if worker.isAbandoned { return false }
      if isVague { scheduler.events.detail(.touch(.system)) }
      endStep(of: agent, on: worker, isLast: work.isFinished)
    }
    return true
  }

  func endStep(of agent: Agent, on worker: Worker, isLast: Bool) {
    if !worker.points.pointee.holds.isEmpty {
      run.locks.keep(worker.points.pointee.holds, for: agent)
      worker.points.pointee.holds = []
    }
    pointCount += worker.points.pointee.pointCount
    scheduler.endStep(isLast: isLast)
  }

  /// Returns the agent that goes next, moving the clock if need be, or `nil` when the run is over.
  func nextAgent() -> Agent? {
    let run: Run = run
    if run.isCancelled { endForCancellation() }
    guard !scheduler.isStopped else { return nil }
    run.tracer?.noteEndOfStep()
    if scheduler.events.isDetailed { announceSideEffects() }
    if run.ending.windDown == nil { invariants?.check() }
    run.process.checkEnqueueHook()
    run.hostsIfUsed?.admitNewHosts()
    if !run.parking.steps.isEmpty {
      for model in run.models { model.reviewParkedSteps() }
    }
    if busySteps.mustGiveWay() { run.outsideIfUsed?.glance() }
    run.capture.catchUp()
    while run.ending.windDown == nil, drift?.takeOvertaking() == true { overtakeReadyWork() }
    run.parking.relieveCrowd()
    run.parking.awaitFreeThread(advancingClock: advanceClock)
    while !scheduler.isStopped {
      run.tracer?.noteComingPick()
      if let agent = scheduler.next() {
        if !agent.isObserving { run.idleIfUsed?.noteStep() }
        return agent
      }
      guard !scheduler.isStopped else { break }
      if run.ending.windDown == nil, drift?.isPausing == true {
        overtakeReadyWork()
        drift?.endPauseIfDue()
        continue
      }
      becomeIdle()
      drift?.noteIdle()
    }
    return nil
  }

  /// Does the first of these that applies, and so either makes progress or ends the run.
  private func becomeIdle() {
    let run: Run = run
    if let windDown = run.ending.windDown { return windDown.becomeIdle() }
    guard !run.isCancelled else { return endForCancellation() }
    scheduler.announce(.barrier(isCertain: drift == nil))
    pool?.noteIdle()
    if run.capture.flush() || (!run.inbox.isEmpty && run.outside.deliverArrivals()) { return }
    let unfinished = UnfinishedWork(run: run)
    if let outside = run.outsideIfUsed {
      if run.ending.hasBodyReturned && outside.hasWaitingTask && unfinished.leaveOutsideWork() {
        return
      }
      if outside.wait() { return }
    }
    if run.process.missesEarlyTask() { return scheduler.stop() }
    if run.idleIfUsed?.wake() == true { return }
    scheduler.clock.discardDeadTimers()
    if scheduler.readyCount > 0 { return }
    if !run.ending.hasBodyReturned && advanceClock() { return }
    if pool?.resolveStall() == true { return }
    if run.ending.hasBodyReturned { return unfinished.windUp() }
    if run.capture.awaitLateWake() { return }
    run.tasks.retireFinished()
    run.stop(with: StallReport(of: run).deadlock)
  }

  /// Returns false if there is no timer to move to.
  func advanceClock() -> Bool {
    guard scheduler.clock.advance() else { return false }
    fireTimers()
    return true
  }

  private func endForCancellation() {
    run.ending.wasCancelled = true
    scheduler.stop()
  }

  private func overtakeReadyWork() {
    scheduler.clock.discardDeadTimers()
    guard scheduler.clock.advance() else { return }
    let row = TraceRow(
      step: scheduler.stepCount, time: scheduler.clock.now, who: Name(text: "clock"),
      event: .note("moves on, although work is ready"), isForced: true)
    run.journal.add(row)
    fireTimers()
  }

  private func fireTimers() {
    let run: Run = run
    run.elapsed.store(scheduler.clock.now, ordering: .relaxed)
    stepCountAtLastTick = scheduler.stepCount
    // Even a timer that a polled condition set may change what that condition sees.
    run.idleIfUsed?.noteProgress()
    scheduler.fireDueTimers()
  }
}
