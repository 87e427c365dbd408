import StillwaterKernel

/// What a run has yet to finish, and what becomes of it once the body has returned.
@available(Stillwater 1, *)
struct UnfinishedWork {
  let run: Run

  var exists: Bool { !run.tasks.isEmpty || existsBesidesTasks }

  var existsBesidesTasks: Bool {
    run.scheduler.readyCount > 0 || run.scheduler.clock.hasTimers
      || !run.parking.steps.isEmpty || (!run.models.isEmpty && !run.workThatNeverRan.isEmpty)
  }

  /// Whether the run has ended with frames or tasks that will never let go of what they hold.
  var wasDropped: Bool {
    run.heartbeat.isSeized || run.parking.hasDroppedStep || !run.tasks.isEmpty
  }

  /// Ends the run, unless there are tasks to cancel first. Call it when nothing is ready.
  func windUp() {
    if let hosts = run.hostsIfUsed, !hosts.areAllDown {
      // The caller may be on the thread of a host's step, which cannot drop itself.
      return run.scheduler.post(
        run.scheduler.spawn(ClosureWork(name: nil) { withoutCapture(hosts.endAll) }))
    }
    run.process.handBack()
    run.loop.invariants.take()?.drop()
    run.tasks.retireFinished()
    // Letting go of a task's result may have run a deinit that starts more work.
    if run.scheduler.readyCount > 0 { return }
    if exists {
      if run.ending.leftovers == .cancel && run.tasks.cancelLeftovers() { return }
      // Work left by a body that threw is a consequence, not a second failure.
      if !run.journal.hasBodyFailed, let leak = StallReport(of: run).leak {
        if leak.kind == .leak, let adoption = run.settings.adoption {
          run.settings.adoption?.leftovers = adoption.leftovers ?? leak
        } else {
          run.journal.record(leak)
        }
      }
    }
    run.scheduler.stop()
  }

  /// Deals with tasks that the body has left in `sim.outside`. Returns false if they are to be
  /// waited for.
  func leaveOutsideWork() -> Bool {
    if run.journal.hasBodyFailed || run.ending.leftovers == .abandon {
      run.scheduler.stop()
      return true
    }
    return run.ending.leftovers == .cancel && run.tasks.cancelLeftovers()
  }
}
