import StillwaterRuntime
import StillwaterSearch

/// One call of `simulate`, `explore` or `Explorer.run`: its runs, from the first to the report.
@available(Stillwater 1, *)
package final class Search: @unchecked Sendable {
  private let explorer: Explorer
  private let body: Body
  private let readsEnvironment: Bool

  package init(_ explorer: Explorer, of body: Body, readsEnvironment: Bool) {
    self.explorer = explorer
    self.body = body
    self.readsEnvironment = readsEnvironment
  }

  /// The failure for a search that begins inside a run, which that run fails with too.
  package static func refuseNesting(at location: SourceLine) -> Explorer.Outcome? {
    guard let outer: Timeline = Timeline.current else { return nil }
    let finding: Finding = Finding(
      .misuse, "Simulations cannot nest. Use the outer `sim`, or move this call out of the body.",
      at: location)
    outer.fail(finding)
    return outcome(withoutRunning: finding, at: location)
  }

  @concurrent package func perform() async -> Explorer.Outcome {
    let plan: SearchPlan
    do {
      plan = try SearchPlan(explorer, settings: body.settings, readsEnvironment: readsEnvironment)
    } catch {
      return Self.outcome(
        withoutRunning: Finding(.misuse, error.message, at: nil), at: body.settings.location)
    }
    return await withTaskExecutorPreference(RunQueue.shared) { await search(plan) }
  }

  private static func outcome(
    withoutRunning finding: Finding, at location: SourceLine
  ) -> Explorer.Outcome {
    let report: Report = Report(finding, callSite: location)
    return Explorer.Outcome(failures: [Simulation.Failure(report: report, token: "")])
  }

  private func search(_ plan: SearchPlan) async -> Explorer.Outcome {
    if let finding: Finding = await CaptureCheck.finding() {
      return Self.outcome(withoutRunning: finding, at: body.settings.location)
    }
    let strategy: any SearchStrategy = plan.makeStrategy()
    let budget: Int = plan.budget
    let purpose: Run.Purpose = plan.purposeOfRuns
    let isSingleRun: Bool = plan.isSingleRun
    var progress: Progress? = isSingleRun ? nil : Progress(at: body.settings.location, of: budget)
    defer { progress?.finish() }
    var outcome: Explorer.Outcome = Explorer.Outcome()
    var hasDecided: Bool = false
    var hasFIFOPassed: Bool = false
    var hasSkippedYield: Bool = false

    while strategy.beginRun() {
      if outcome.runs == budget || (outcome.runs > 0 && Task.isCancelled) {
        outcome.coverage = coverage(ofStopped: strategy, isCancelled: outcome.runs < budget)
        return outcome
      }
      let run: Run = Run(settings: body.settings, strategy: strategy, purpose: purpose)
      await withUnsafeContinuation { body.start(run, resuming: $0) }
      let summary: RunSummary = run.summary
      strategy.endRun()
      outcome.runs += 1
      outcome.lastRun = summary
      if summary.decisionCount > 0 { hasDecided = true }
      if run.hasSkippedYield { hasSkippedYield = true }
      if !run.journal.isClean {
        let finder: String = Self.describe(strategy, seed: plan.seed)
        let history: String? = isSingleRun ? nil : "Found on run \(outcome.runs) (\(finder))"
        let diagnosis: Diagnosis = Diagnosis(
          of: run, body: body, history: history, plan: plan, hasFIFOPassed: hasFIFOPassed)
        outcome.failures = await diagnosis.failures()
        return outcome
      }
      if outcome.runs == 1 { hasFIFOPassed = summary.token.choices.isEmpty }
      progress?.update(runs: outcome.runs)
    }
    outcome.coverage = coverage(
      ofFinished: strategy, plan: plan, hasDecided: hasDecided, hasSkippedYield: hasSkippedYield)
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
    hasSkippedYield: Bool
  ) -> Explorer.Outcome.Coverage {
    if hasDecided && !(strategy is Exhaustive) { return .sampled }
    if hasSkippedYield { return .tooManyBlocked }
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
