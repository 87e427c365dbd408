import CInterpose
import StillwaterKernel

/// Takes a run from the scheduler's stop to the search: its verdict, its `WindDown`, and its end.
@available(Stillwater 1, *)
struct RunEnding {
  private let run: Run

  init(of run: Run) {
    self.run = run
  }

  /// Call it on a thread that is in no step. Returns whether the run has more steps to take.
  func goesOn() -> Bool {
    if let windDown: WindDown = run.windDown { return windDown.proceed() }
    passVerdict()
    guard UnfinishedWork(of: run).exists else { return false }
    ProcessWork(of: run).handBack()
    let wasCutShort: Bool = !run.hasBodyReturned || run.timeline.hasFailed || run.wasCancelled
    run.windDown = WindDown(of: run, wasCutShort: wasCutShort)
    guard let windDown: WindDown = run.windDown else { return false }
    run.atVerdict = (run.summary, run.course)
    run.journal.seal()
    run.settings.setMuted(true)
    run.interest = ThreadPoints.Interest(
      watchesLocks: run.interest.watchesLocks, spinLimit: run.interest.spinLimit)
    return windDown.proceed()
  }

  func conclude() {
    run.parking.abandonAll()
    ProcessWork(of: run).handBack()
    for model: any Model in run.models { model.runDidEnd() }
    performEndChecks()
    guard run.isIntact && !UnfinishedWork(of: run).exists else {
      for model: any Model in run.models { model.runWillFreeze() }
      StuckWork.remember(run)
      return freeze()
    }
    if run.windDown != nil { run.modelIfUsed(EnqueueHookModel.self)?.runWillFreeze() }
    (run.endChecks, run.stallNotes, run.baton) = ([], [], nil)
    run.forgetModels()
    finish()
  }

  /// Called by the watchdog, when it has taken the run from a thread that is stuck.
  func conclude(stuckWith finding: Finding) {
    if run.isCancelled { run.wasCancelled = true } else { run.journal.record(finding) }
    if run.windDown != nil { run.settings.windsDown = false }
    run.parking.abandonAll()
    for model: any Model in run.models { model.reviewVerdict() }
    for model: any Model in run.models { model.runDidEnd() }
    freeze()
  }

  private func passVerdict() {
    guard !run.wasCancelled else { return run.journal.seal() }
    // A replay that ends before its last choice did not follow its schedule.
    if run.scheduler.picker.chooser.isUnfinished, run.journal.isClean {
      run.journal.record(.diverged(atStep: run.scheduler.stepCount + 1))
    }
    for model: any Model in run.models { model.reviewVerdict() }
    // A step that was stopped half way may hold a lock that a check needs.
    if run.parking.halted.isEmpty && !run.hasInterruptedStep.load(ordering: .relaxed) {
      performEndChecks()
    }
  }

  private func performEndChecks() {
    guard run.hasBodyReturned, !run.endChecks.isEmpty else { return }
    for check: () -> Void in run.endChecks { check() }
    run.endChecks = []
  }

  /// Keeps what could not be ended. Freeing it would run the user's code outside any step.
  private func freeze() {
    stillwater_excuse_leak(Unmanaged.passRetained(run).toOpaque())
    run.ledger.returnAll()
    finish()
  }

  private func finish() {
    if run.windDown != nil { run.settings.setMuted(false) }
    run.realNanoseconds = run.stopwatch?.nanoseconds ?? 0
    run.settings.addEngineTime(run.realNanoseconds)
    run.journal.close()
    stillwater_count_live_runs(-1)
    run.takeOnEnd()?.resume()
  }
}
