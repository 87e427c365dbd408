import StillwaterRuntime

/// Has a failure replayed in a new process, which nothing of an earlier run or test can have reached.
@available(Stillwater 1, *)
struct Confirmation {
  private let supervisor: any Supervisor
  private let settings: RunSettings
  private let plan: SearchPlan

  init(by supervisor: any Supervisor, settings: RunSettings, plan: SearchPlan) {
    (self.supervisor, self.settings, self.plan) = (supervisor, settings, plan)
  }

  func review(_ outcome: Explorer.Outcome) async -> Explorer.Outcome {
    guard let failure = outcome.failure else { return outcome }
    let finding = failure.report.finding
    // A test that is not explored counts on its real work being done once.
    let mayRepeat = !finding.isFinal && (plan.isSearch || !settings.hasRealEffects)
    let isToConfirm = mayRepeat && finding.kind != .diverged && !failure.token.isEmpty
    switch await supervisor.reportFailure(confirming: isToConfirm ? failure.token : nil) {
    case .report: return outcome
    case .drop: return Explorer.Outcome()
    case .didNotRepeat:
      var report = failure.report
      report.finding = finding.unrepeated(in: "in a new process", of: settings)
      (report.history, report.token) = (nil, nil)
      let unrepeated = Simulation.Failure(report: report, token: failure.token)
      return Explorer.Outcome(
        failures: [unrepeated], runs: outcome.runs, orderings: outcome.orderings)
    }
  }
}
