import StillwaterRuntime
import StillwaterSearch

/// One call of `simulate`, `explore` or `Explorer.run`: its runs, from the first to the report.
@available(Stillwater 1, *)
package final class Search: @unchecked Sendable {
  private let explorer: Explorer
  private let body: Body
  private let options: SearchOptions

  package init(_ explorer: Explorer, of body: Body, options: SearchOptions) {
    self.explorer = explorer
    self.body = body
    self.options = options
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
      plan = try SearchPlan(explorer, settings: body.settings, options: options)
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
    var conditions: RunConditions = plan.makeConditions()
    let sharing: Sharing? = conditions.sharing
    let strategy: any SearchStrategy = plan.makeStrategy(sharing: sharing)
    let (budget, purpose) = (plan.budget, plan.purposeOfRuns)
    var progress: Progress? =
      plan.isSingleRun ? nil : Progress(at: body.settings.location, of: budget)
    defer { progress?.finish() }
    var outcome: Explorer.Outcome = Explorer.Outcome(coverage: Coverage(of: plan))
    var hasFIFOPassed: Bool = false

    while strategy.beginRun() {
      if outcome.runs == budget || (outcome.runs > 0 && Task.isCancelled) {
        outcome.coverage.conclude(
          plan, finished: nil, sharing: sharing, isCancelled: outcome.runs < budget)
        return outcome
      }
      conditions.seed = plan.seed(ofRun: outcome.runs)
      conditions.trail = sharing?.makeTrail()
      let run: Run = Run(
        settings: body.settings, strategy: strategy, conditions: conditions, purpose: purpose)
      await withUnsafeContinuation { body.start(run, resuming: $0) }
      let summary: RunSummary = run.summary
      strategy.endRun()
      outcome.runs += 1
      outcome.lastRun = summary
      outcome.coverage.add(run, summary)
      if !run.journal.isClean {
        let finder: String = Self.describe(strategy, seed: plan.seed)
        let history: String? = plan.isSingleRun ? nil : "Found on run \(outcome.runs) (\(finder))"
        let diagnosis: Diagnosis = Diagnosis(
          of: run, body: body, history: history, plan: plan, hasFIFOPassed: hasFIFOPassed)
        outcome.failures = await diagnosis.failures()
        return outcome
      }
      if let trail: Trail = conditions.trail { sharing?.learn(from: trail) }
      if outcome.runs == 1 { hasFIFOPassed = summary.token == Token(choices: []) }
      progress?.update(runs: outcome.runs)
    }
    outcome.coverage.conclude(plan, finished: strategy, sharing: sharing, isCancelled: false)
    return outcome
  }

  private static func describe(_ strategy: any SearchStrategy, seed: UInt64) -> String {
    guard let sampler: Sampler = strategy as? Sampler else { return "exhaustive" }
    return sampler.pickerName.map { "\($0), seed \(seed)" } ?? "first in, first out"
  }
}
