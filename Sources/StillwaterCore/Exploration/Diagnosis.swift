import StillwaterRuntime
import StillwaterSearch

/// Turns a failing run into a report: reduces its schedule, and replays that to confirm it.
@available(Stillwater 1, *)
struct Diagnosis {
  /// These take real time or depend on it, so that a re-run is slow or proves nothing.
  private static let unrepeatableKinds: [Finding.Kind] = [.blocked, .escaped, .misuse]
  private static let wentDifferently: String = """
    A replay took other steps, so there is no trace. Look for a static or a fixture that outlives a \
    run. \(Finding.fixtureCure)
    """
  private static let ranOutOfTime: String = """
    The time for reducing ran out, so the failure may not need every forced choice. A longer \
    `limits: .init(watchdog:)` gives it more.
    """

  private let run: Run
  private let body: Body
  /// How the run was found, or `nil` if it was given.
  private let history: String?
  private let plan: SearchPlan
  /// Whether the search's first run passed with no forced choice.
  private let hasFIFOPassed: Bool

  init(of run: Run, body: Body, history: String?, plan: SearchPlan, hasFIFOPassed: Bool) {
    self.run = run
    self.body = body
    self.history = history
    self.plan = plan
    self.hasFIFOPassed = hasFIFOPassed
  }

  func failures() async -> [Simulation.Failure] {
    let findings: [Finding] = run.journal.findings
    guard let history else { return failuresOfGivenRun(findings) }
    let first: Finding = findings[0]
    if first.isAlreadyShown || first.followsShownFailure {
      return [await failureTracedUpToItsStep(first, history: history)]
    }
    if Self.unrepeatableKinds.contains(first.kind) || run.wasCancelled || run.hasSpoiledProcess {
      return [failure(first, in: run, history: "\(history).")]
    }

    let reduction: Reduction = Reduction(of: run, failingWith: first, body: body)
    let shortest: Run = await reduction.shortestRun()
    let token: Token = shortest.token
    let (found, reduced) = (run.token.choices, token.choices)
    let confirming: Run = await replay(token, for: .trace())
    guard let confirmed: Finding = confirming.journal.findings.first,
      first.isRepeated(by: confirmed)
    else { return [failure(first.unrepeated, in: run, history: "\(history).")] }

    guard confirming.course == shortest.course else {
      return [failure(first, in: run, history: "\(history). \(Self.wentDifferently)")]
    }

    var story: String = history
    if reduced.count < found.count {
      story += ", reduced from \(counted(found.count, "forced choice")) to \(reduced.count),"
    }
    story += " and replayed to confirm."
    if reduction.hasRunOutOfTime { story += " \(Self.ranOutOfTime)" }
    if token == Token(choices: []) && hasFIFOPassed {
      story += " The same schedule passed on run 1, so look for state that outlives a run."
      if body.settings.scope == .closure { story += " \(Finding.fixtureCure)" }
    }
    return [failure(confirmed, in: confirming, history: story)]
  }

  /// Every finding counts here, as every failed assertion of an ordinary test does.
  private func failuresOfGivenRun(_ findings: [Finding]) -> [Simulation.Failure] {
    let token: String = (plan.isReplay ? plan.token : run.token).description
    return findings.enumerated().map { (index: Int, finding: Finding) in
      var report: Report = Report(finding, of: run.settings)
      if index == 0 { report.takeTrace(from: run) }
      report.showsWholeTrace = plan.isReplay
      if (plan.isReplay && finding.kind != .diverged) || run.token.conditions.uuidSeed != nil {
        report.token = token
      }
      return Simulation.Failure(report: report, token: token)
    }
  }

  /// A whole re-run would show the failure a second time, so this one stops just short of it.
  private func failureTracedUpToItsStep(
    _ finding: Finding, history: String
  ) async -> Simulation.Failure {
    var report: Report = failure(finding, in: run, history: "\(history).").report
    if let step: Int = finding.step {
      let again: Run = await replay(run.token, for: .trace(lastStep: step))
      if again.course == finding.course && again.journal.isClean {
        report.takeTrace(from: again)
      } else {
        report.history = "\(history). \(Self.wentDifferently)"
      }
    }
    return Simulation.Failure(report: report, token: report.token ?? "")
  }

  /// As a user's replay would run it, with nothing that the search had learned.
  private func replay(_ token: Token, for purpose: Run.Purpose) async -> Run {
    await body.run(under: Replay(token), run.conditions.replaying(token), for: purpose)
  }

  private func failure(_ finding: Finding, in run: Run, history: String) -> Simulation.Failure {
    let token: String = run.token.description
    var report: Report = Report(finding, of: run.settings)
    report.takeTrace(from: run)
    report.history = history
    report.token = token
    return Simulation.Failure(report: report, token: token)
  }
}

@available(Stillwater 1, *)
extension Run {
  fileprivate var token: Token { summary.token }
}
