import StillwaterSearch

/// One call of `simulate`, `explore` or `Explorer.run`: its runs, from the first to the report.
@available(Stillwater 1, *)
package final class Search: @unchecked Sendable {
  private let explorer: Explorer
  private let settings: RunSettings
  private let readsEnvironment: Bool

  package init(_ explorer: Explorer, settings: RunSettings, readsEnvironment: Bool) {
    self.explorer = explorer
    self.settings = settings
    self.readsEnvironment = readsEnvironment
  }

  /// The failure for a search that begins inside a run, which that run fails with too.
  package static func refuseNesting(at location: SourceLine) -> Explorer.Outcome? {
    guard let outer: Run = Run.current else { return nil }
    let finding: Finding = Finding(
      .misuse, "Simulations cannot nest. Use the outer `sim`, or move this call out of the body.",
      at: location)
    outer.fail(finding)
    return outcome(withoutRunning: finding, at: location)
  }

  @concurrent package func perform() async -> Explorer.Outcome {
    let plan: SearchPlan
    do {
      plan = try SearchPlan(explorer, limits: settings.limits, readsEnvironment: readsEnvironment)
    } catch {
      return Self.outcome(withoutRunning: Finding(.misuse, error.message), at: settings.location)
    }
    return await withTaskExecutorPreference(Stage.shared) { await search(plan) }
  }

  private static func outcome(
    withoutRunning finding: Finding, at location: SourceLine
  ) -> Explorer.Outcome {
    let report: Report = Report(finding: finding, callSite: location)
    return Explorer.Outcome(failures: [Simulation.Failure(report: report, token: "")])
  }

  private func search(_ plan: SearchPlan) async -> Explorer.Outcome {
    if let finding: Finding = await CaptureCheck.finding() {
      return Self.outcome(withoutRunning: finding, at: settings.location)
    }
    let strategy: any SearchStrategy = plan.makeStrategy()
    let budget: Int = plan.budget
    let isTracing: Bool = plan.isReplay
    let isSingleRun: Bool = plan.isSingleRun
    var progress: Progress? = isSingleRun ? nil : Progress(at: settings.location, of: budget)
    defer { progress?.finish() }
    var outcome: Explorer.Outcome = Explorer.Outcome()
    var hasDecided: Bool = false
    var hasFIFOPassed: Bool = false
    var hasSkippedTurn: Bool = false

    while strategy.beginRun() {
      if outcome.runs == budget || (outcome.runs > 0 && Task.isCancelled) {
        outcome.coverage = coverage(ofStopped: strategy, isCancelled: outcome.runs < budget)
        return outcome
      }
      let run: Run = Run(settings: settings, strategy: strategy, isTracing: isTracing)
      run.isOnlyRun = isSingleRun
      await run.perform()
      strategy.endRun()
      outcome.runs += 1
      outcome.lastRun = RunSummary(of: run.chooser, stepCount: run.stepCount)
      if run.chooser.decisionCount > 0 { hasDecided = true }
      if run.parking.hasSkippedTurn { hasSkippedTurn = true }
      if !run.journal.isClean {
        let finder: String = Self.describe(strategy, seed: plan.seed)
        let history: String? = isSingleRun ? nil : "Found on run \(outcome.runs) (\(finder))"
        let diagnosis: Diagnosis = Diagnosis(
          of: run, history: history, plan: plan, hasFIFOPassed: hasFIFOPassed)
        outcome.failures = await diagnosis.failures()
        return outcome
      }
      if outcome.runs == 1 { hasFIFOPassed = run.chooser.choices.isEmpty }
      progress?.update(runs: outcome.runs)
    }
    outcome.coverage = coverage(
      ofFinished: strategy, plan: plan, hasDecided: hasDecided, hasSkippedTurn: hasSkippedTurn)
    return outcome
  }

  private func coverage(
    ofStopped strategy: any SearchStrategy, isCancelled: Bool
  ) -> Explorer.Outcome.Coverage {
    if isCancelled { return .cancelled }
    return strategy is Exhaustive ? .outOfRuns : .sampled
  }

  private func coverage(
    ofFinished strategy: any SearchStrategy, plan: SearchPlan, hasDecided: Bool,
    hasSkippedTurn: Bool
  ) -> Explorer.Outcome.Coverage {
    if hasDecided && !(strategy is Exhaustive) { return .sampled }
    if hasSkippedTurn { return .tooManyBlocked }
    guard let exhaustive: Exhaustive = strategy as? Exhaustive else { return .complete }
    if exhaustive.sawNondeterminism { return .unrepeatable }
    if plan.shard != .whole { return .completeShard }
    guard exhaustive.wasCutByBound, case .exhaustive(let bound?) = plan.method else {
      return .complete
    }
    return .completeToBound(bound)
  }

  private static func describe(_ strategy: any SearchStrategy, seed: UInt64) -> String {
    guard let sampler: Sampler = strategy as? Sampler else { return "exhaustive" }
    return sampler.pickerName.map { "\($0), seed \(seed)" } ?? "first in, first out"
  }
}
