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
    guard let creator: Creator = body.settings.creator, creator.hasStartingTasks else { return }
    let limit: ContinuousClock.Instant = .now + Self.patienceWithEarlyTasks
    while creator.hasStartingTasks && .now < limit && !Task.isCancelled {
      try? await Task.sleep(for: .microseconds(50))
    }
  }

  package static func outcome(
    withoutRunning finding: Finding, of settings: RunSettings
  ) -> Explorer.Outcome {
    let report: Report = Report(finding, of: settings)
    return Explorer.Outcome(failures: [Simulation.Failure(report: report, token: "")])
  }

  private func search(_ plan: SearchPlan) async -> Explorer.Outcome {
    let needsPoints = plan.isInsideSteps && plan.method != .fifo
    if let finding = await CaptureCheck.finding() ?? (needsPoints ? CaptureCheck.lostPoints() : nil)
    {
      return Self.outcome(withoutRunning: finding, of: body.settings)
    }
    let runs: RunSeries = plan.makeRuns(settings: body.settings)
    let budget: Int = plan.budget
    var progress: Progress? =
      plan.isSingleRun ? nil : Progress(at: body.settings.location, of: budget)
    defer { progress?.finish() }
    var failures: [Simulation.Failure] = []
    var wasCancelled: Bool = false

    while runs.prepare(), runs.count < budget, runs.count == 0 || !Task.isCancelled {
      let run: Run = runs.makeRun()
      await withUnsafeContinuation { body.start(run, resuming: $0) }
      guard runs.add(run) else {
        let finder: String = Self.describe(runs.strategy, seed: plan.seed)
        let history: String? = plan.isSingleRun ? nil : "Found on run \(runs.count) (\(finder))"
        failures = await Diagnosis(
          of: run, body: body, history: history, plan: plan, hasFIFOPassed: runs.hasFIFOPassed
        ).failures()
        break
      }
      wasCancelled = run.wasCancelled
      if run.journal.isSkipped || wasCancelled { break }
      progress?.update(runs: runs.count)
    }
    let coverage: Coverage =
      wasCancelled ? .cancelled : failures.isEmpty ? Coverage(of: runs, plan: plan) : Coverage()
    return Explorer.Outcome(
      failures: failures, coverage: coverage, lastRun: runs.last, runs: runs.count)
  }

  private static func describe(_ strategy: any SearchStrategy, seed: UInt64) -> String {
    guard let sampler: Sampler = strategy as? Sampler else { return "exhaustive" }
    return sampler.pickerName.map { "\($0), seed \(seed)" } ?? "first in, first out"
  }
}
