import StillwaterRuntime
import StillwaterSearch

/// One call of `simulate`, `explore` or `Explorer.run`: its runs, from the first to the report.
@available(Stillwater 1, *)
package final class Search: @unchecked Sendable {
  private static let patienceWithEarlyTasks: Duration = .milliseconds(250)

  private let explorer: Explorer
  private let body: Body
  private let options: SearchOptions

  package init(_ explorer: Explorer, of body: Body, options: SearchOptions) {
    self.explorer = explorer
    self.body = body
    self.options = options
  }

  @concurrent package func perform() async -> Explorer.Outcome {
    let plan: SearchPlan
    do {
      plan = try SearchPlan(explorer, settings: body.settings, options: options)
    } catch {
      return Self.outcome(
        withoutRunning: Finding(.misuse, error.message, at: nil), of: body.settings)
    }
    await awaitEarlyTasks()
    return await withTaskCancellationHandler {
      await withTaskExecutorPreference(RunQueue.shared) { await search(plan) }
    } onCancel: { [settings = body.settings] in
      settings.cancel()
    }
  }

  /// Lets the tasks of a fixture that is older than the runs get to where they wait.
  private func awaitEarlyTasks() async {
    guard let creator = body.settings.creator, creator.hasStartingTasks else { return }
    let limit: ContinuousClock.Instant = .now + Self.patienceWithEarlyTasks
    while creator.hasStartingTasks && .now < limit && !Task.isCancelled {
      try? await Task.sleep(for: .microseconds(50))
    }
  }

  package static func outcome(
    withoutRunning finding: Finding, of settings: RunSettings
  ) -> Explorer.Outcome {
    let report = Report(finding, of: settings)
    return Explorer.Outcome(failures: [Simulation.Failure(report: report, token: "")])
  }

  private func search(_ plan: SearchPlan) async -> Explorer.Outcome {
    let needsPoints = plan.recipe.isInsideSteps && !plan.isSingleRun
    if let finding = await CaptureCheck.finding() ?? (needsPoints ? CaptureCheck.lostPoints() : nil)
    {
      return Self.outcome(withoutRunning: finding, of: body.settings)
    }
    if let token = plan.token { return await Ladder(for: token, of: body, plan: plan).climb() }

    let (runs, budget) = (plan.makeRuns(settings: body.settings), plan.budget)
    var progress = plan.isSingleRun ? nil : Progress(at: body.settings.location, of: budget)
    defer { progress?.finish() }
    let last = await body.run(runs, atMost: budget) { run in
      progress?.update(runs: runs.count)
      return !run.hasPassed
    }
    guard let last, !last.hasPassed else {
      let coverage =
        last?.wasCancelled == true
        ? Coverage(.cancelled) : Coverage(of: runs, plan: plan, settings: body.settings)
      return Explorer.Outcome(coverage: coverage, runs: runs.count)
    }
    let diagnosis = Diagnosis(run: last, body: body)
    guard !plan.isSingleRun else {
      return Explorer.Outcome(failures: diagnosis.everyFailure(), runs: 1)
    }
    let history =
      "Found on run \(runs.count) (\(Self.describe(runs.strategy, seed: plan.recipe.seed)))"
    let failure = await diagnosis.failure(history: history, hasFIFOPassed: runs.hasFIFOPassed)
    return Explorer.Outcome(failures: [failure], runs: runs.count)
  }

  private static func describe(_ strategy: any SearchStrategy, seed: UInt64) -> String {
    guard let sampler = strategy as? Sampler else { return "exhaustive" }
    return sampler.methodName.map { "\($0), seed \(seed)" } ?? "first in, first out"
  }
}
