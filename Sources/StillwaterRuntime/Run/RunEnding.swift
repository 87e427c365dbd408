import CInterpose
import StillwaterKernel

/// Takes a run from the scheduler's stop to the search: its verdict, its `WindDown`, and its end.
@available(Stillwater 1, *)
final class RunEnding: RunPart {
  /// What the doubles and the models have asked to have done as the run ends.
  final class Requests {
    /// Called if the body has returned.
    var checks: [() -> Void] = []
    /// Called in a wind-down, to let go of work that is never to finish.
    var cleanups: [() -> Void] = []
    /// Each may have a sentence to add to the report of a deadlock or leak.
    var stallNotes: [() -> String?] = []
    /// Each has a sentence to add to the report of any failure.
    var hints: [() -> String] = []
  }

  /// The policy of the settings, unless a `simulate` that joined the run allows more.
  var leftovers: RunSettings.LeftoverPolicy
  var hasBodyReturned: Bool = false
  /// False if the run's state, or the runtime's, cannot be trusted for another step.
  var isIntact: Bool = true
  var wasCancelled: Bool = false
  /// Set if the run goes on after its verdict.
  private(set) var windDown: WindDown?

  /// Most runs have none, so this is made at its first use.
  private(set) var requestsIfAny: Requests?

  /// Started when the run gets the baton.
  var stopwatch: RealStopwatch?
  var onEnd: UnsafeContinuation<Void, Never>?
  private var summaryAtVerdict: RunSummary?

  init(_ scheduler: Scheduler, leftovers: RunSettings.LeftoverPolicy) {
    self.leftovers = leftovers
    super.init(scheduler)
  }

  var summary: RunSummary {
    summaryAtVerdict
      ?? RunSummary(
        constraints: scheduler.picker.recorder.constraints, conditions: run.usedConditions,
        stepCount: scheduler.stepCount, decisionCount: scheduler.picker.decisionCount,
        course: scheduler.course, work: work)
  }

  /// About the nanoseconds that the run has taken in a debug build, going by what every such run has alike.
  private var work: Int {
    let run: Run = run
    let switches = 4_000 * scheduler.stepCount + run.parking.work
    let points = 150 * run.loop.pointCount + 100 * scheduler.picker.decisionCount
    return 15_000 + switches + (run.conditions.trail == nil ? points : switches + 4 * points)
  }

  var requests: Requests {
    if let requestsIfAny { return requestsIfAny }
    requestsIfAny = Requests()
    return self.requests
  }

  var wasStuck: Bool { run.heartbeat.isSeized && summaryAtVerdict == nil }

  /// Call it on a thread that is in no step. Returns whether the run has more steps to take.
  func goesOn() -> Bool {
    let run: Run = run
    if let windDown { return windDown.proceed() }
    passVerdict()
    if isIntact, let hosts = run.hostsIfUsed {
      summaryAtVerdict = summary
      hosts.endAll()
    }
    guard UnfinishedWork(run: run).exists else { return false }
    run.process.handBack()
    let wasCutShort =
      !hasBodyReturned || run.timeline.hasFailed || run.journal.isMuted || wasCancelled
      || run.settings.adoption != nil
    guard let windDown = WindDown(of: run, wasCutShort: wasCutShort) else { return false }
    (summaryAtVerdict, self.windDown) = (summary, windDown)
    run.journal.seal()
    run.settings.setMuted(true)
    run.points.loseInterest()
    return windDown.proceed()
  }

  func conclude() {
    let run: Run = run
    run.parking.abandonAll()
    run.process.handBack()
    endModels()
    performChecks()
    let isFrozen = !isIntact || run.hostsIfUsed != nil || UnfinishedWork(run: run).exists
    if isFrozen || windDown != nil { run.process.restoreEnqueueHook() }
    guard !isFrozen else {
      run.locksIfUsed?.releaseKeptLocks()
      run.process.rememberStuckTasks()
      scheduler.picker.freeSpareStorage()
      return freeze()
    }
    // These lead back to the run, which could then never be freed.
    (requestsIfAny, run.baton, run.loop.invariants) = (nil, nil, nil)
    if !run.models.isEmpty { run.models = [] }
    finish()
  }

  /// Called by the watchdog, when it has taken the run from a thread that is stuck.
  func conclude(stuckWith finding: Finding) {
    if run.isCancelled { wasCancelled = true } else { run.journal.record(finding) }
    if windDown != nil { run.settings.windsDown = false }
    run.parking.abandonAll()
    explainFailure()
    endModels()
    freeze()
  }

  /// Stops the run, and drops the step that has made a captured call.
  func abandonStep() -> Never {
    run.heartbeat.enter(.engine)
    run.parking.abandonCaller()
  }

  private func passVerdict() {
    guard !wasCancelled else { return run.journal.seal() }
    explainFailure()
    // A step that was stopped half way may hold a lock that a check needs.
    if run.parking.halted.isEmpty && !run.points.hasInterruptedStep { performChecks() }
  }

  private func explainFailure() {
    let run: Run = run
    run.process.reviewVerdict()
    guard !run.journal.isClean else { return }
    run.journal.explainFirstFinding(
      with: (requestsIfAny?.hints ?? []).map { $0() } + run.settings.caveats)
  }

  private func endModels() {
    for model in run.models { model.runDidEnd() }
    if run.handle.givesRealDiskItsState { run.settings.realDisk.hasHadPlainRun = true }
    run.process.runDidEnd()
  }

  private func performChecks() {
    guard hasBodyReturned, let requests = requestsIfAny else { return }
    for check in exchange(&requests.checks, with: []) { check() }
  }

  /// Keeps what could not be ended. Freeing it would run the user's code outside any step.
  private func freeze() {
    stillwater_excuse_leak(Unmanaged.passRetained(run).toOpaque())
    run.process.ledger.returnAll()
    finish()
  }

  private func finish() {
    let run: Run = run
    if windDown != nil || run.journal.isMuted { run.settings.setMuted(false) }
    run.settings.addEngineTime(stopwatch?.nanoseconds ?? 0)
    run.journal.close()
    run.link.timeline = nil
    run.hostsIfUsed?.statics?.enter(nil)
    run.settings.statics?.restore()
    if run.heartbeat.isSeized || run.process.isSpoiled || !isIntact {
      run.settings.onSpoiledProcess()
    }
    stillwater_count_live_runs(-1)
    onEnd.take()?.resume()
  }
}
