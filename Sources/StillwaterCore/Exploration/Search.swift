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
      let outcome = await withTaskExecutorPreference(RunQueue.shared) { await search(plan) }
      if outcome.failure == nil && outcome.runs > 0 && options.supervisor?.tokenToConfirm == nil {
        body.settings.firstOutput.show()
      }
      return outcome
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
    let settings = body.settings
    settings.knownRaces = KnownRaces(options.knownRaces)
    if settings.hasFreshStatics { settings.statics = FreshStatics() }
    defer { settings.statics = nil }
    if let token = plan.token {
      settings.realDisk.isForReplay = true
      var outcome = await Ladder(for: token, of: body, plan: plan).climb()
      outcome.orderings = 1
      if let row = plan.rowToBreakAt {
        await Breakpoint(row: row, body: body).stop(in: outcome.failure, seed: plan.recipe.seed)
      }
      if options.supervisor?.tokenToConfirm == nil { await updateRealDisk() }
      return outcome
    }
    guard var outcome = await Hunt(in: body, following: plan, under: options.supervisor).perform()
    else {
      return Explorer.Outcome()
    }
    // The test is about to be run for real.
    guard !settings.wantsRealRun || settings.scope == .closure else { return outcome }
    if let supervisor = options.supervisor {
      outcome = await Confirmation(by: supervisor, settings: settings, plan: plan).review(outcome)
    }
    // Another process has the failure to report, and so the disk to update.
    if outcome.runs > 0 { await updateRealDisk() }
    return outcome
  }

  /// Leaves the real disk as one run in the plain order would have.
  private func updateRealDisk() async {
    let disk = body.settings.realDisk
    if disk.hasChangingRuns && !disk.hasHadPlainRun && !Task.isCancelled {
      _ = await body.run(under: Replay(), RunConditions(), for: .reduction)
    }
    guard let commit = disk.commit.take() else { return }
    body.settings.hasRealEffects = true
    commit()
  }
}
