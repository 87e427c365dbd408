import StillwaterKernel

/// Ends a host's boot, so that no more of its code runs: no step, no timer, no `defer` and no `deinit`.
@available(Stillwater 1, *)
struct HostCrash {
  private let host: Host
  private let run: Run

  init(of host: Host, in run: Run) {
    (self.host, self.run) = (host, run)
  }

  /// Call it with capture paused, and from no step of that host. `place` is the call that asked for it, if any did.
  func perform(_ crash: Host.Crash, at place: Place) {
    guard host.boot != nil || (crash == .powerLoss && !host.isOff) else { return }
    run.scheduler.events.detail(.unknownUse)
    if crash != .endOfRun { noteInTrace(crash, at: place) }
    let boot = host.boot.take()
    (host.isOff, host.chance) = (crash != .kill, nil)
    host.endOfPause.take()?.alarm.cancel()
    run.heartbeat.holdingOffWatchdog {
      if let boot { stopWork(of: boot) }
      run.scheduler.acting(for: nil) { run.hostsIfUsed?.tell(.crashed(host, boot, crash)) }
    }
    for caller in exchange(&host.callers, with: []) { run.asUserCode(caller.giveUp) }
  }

  private func stopWork(of boot: Boot) {
    (boot.hasCrashed, boot.isPaused) = (true, false)
    // The locks that its steps give up may be in its statics.
    run.hostsIfUsed?.statics?.enter(boot)
    run.scheduler.gate.resume(boot)
    for agent in run.parking.dropSteps(of: boot) { run.points.forgetInterruption(of: agent) }
    run.locksIfUsed?.forget(boot)
    for task in run.tasks.all where task.agent.boot === boot { task.kill() }
    run.scheduler.gate.clear(boot)
    run.hostsIfUsed?.statics?.discard(boot)
  }

  private func noteInTrace(_ crash: Host.Crash, at place: Place) {
    guard run.isReported else { return }
    var row = TraceRow(
      step: run.scheduler.stepCount, time: run.scheduler.clock.now, who: Name(host),
      event: .fault(crash == .kill ? "is killed" : "loses power"), place: place)
    if case .unknown = place {
      // The step that parked last is the one that the search has cut off.
      let cutOff = run.parking.steps.last {
        $0.agent.boot === host.boot && $0.agent.state == .ready
      }
      row.place = cutOff.flatMap { run.parking.place(of: $0.agent) } ?? .unknown
      row.isForced = true
    }
    run.journal.add(row)
  }
}
