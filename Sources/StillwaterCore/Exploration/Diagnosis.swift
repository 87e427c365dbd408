import StillwaterRuntime
import StillwaterSearch

/// Turns a failing run into a report: reduces its schedule, and replays that to confirm it.
@available(Stillwater 1, *)
struct Diagnosis {
  let run: Execution
  let body: Body
  /// A replay is how a user asks for every row.
  var showsWholeTrace: Bool = false

  private var wentDifferently: String {
    "A replay took other steps, so there is no trace. \(body.settings.carriedOver)"
  }

  /// For a run that a search found. `history` says how, and has no full stop.
  func failure(history: String, hasFIFOPassed: Bool = false) async -> Simulation.Failure {
    let first = run.findings[0]
    if first.isAlreadyShown || first.followsShownFailure {
      return await failureTracedUpToItsStep(first, history: history)
    }
    if first.isFinal || run.wasCancelled || run.hasSpoiledProcess {
      return failure(first, in: run, history: "\(history).")
    }
    let reduction = Reduction(of: run, failingWith: first, body: body)
    await reduction.perform()
    let (found, reduced) = (run.summary.constraints, reduction.constraints)
    let confirming = await replay(reduced, of: reduction.run, for: .trace())
    guard let confirmed = confirming.findings.first, first.isRepeated(by: confirmed) else {
      let unrepeated = first.unrepeated(in: "when its schedule was replayed", of: body.settings)
      return failure(
        unrepeated, in: run, history: "\(history).", token: run.token(for: first))
    }
    guard confirming.summary.course == reduction.run.summary.course else {
      return failure(first, in: run, history: "\(history). \(wentDifferently)")
    }

    var story = history
    if reduced.forcedCount < found.forcedCount {
      story +=
        ", reduced from \(counted(found.forcedCount, "forced choice")) to \(reduced.forcedCount),"
    }
    story += " and replayed to confirm."
    if reduction.wasCutShort {
      story +=
        " Reducing stopped at its limit of work, so the failure may not need every forced choice."
    }
    if reduced.isEmpty && confirming.summary.conditions == Token.Conditions() && hasFIFOPassed {
      story += " The same schedule passed on run 1. \(body.settings.carriedOver)"
    }
    let token = confirming.token(for: confirmed, constraints: reduced)
    return failure(confirmed, in: confirming, history: story, token: token)
  }

  /// For a run whose schedule was given. Every finding counts here, as every failed assertion of an
  /// ordinary test does. `token` is set if the run was its replay.
  func everyFailure(replaying token: Token? = nil, history: String? = nil) -> [Simulation.Failure] {
    let text = (token ?? run.token(for: run.findings.first)).description
    return run.findings.enumerated().map { index, finding in
      var report = Report(finding, of: body.settings)
      if index == 0 { report.takeTrace(from: run) }
      (report.showsWholeTrace, report.history) = (showsWholeTrace, index == 0 ? history : nil)
      if token != nil || run.summary.conditions.uuidSeed != nil { report.token = text }
      return Simulation.Failure(report: report, token: text)
    }
  }

  /// A whole re-run would show the failure a second time, so this one stops just short of it.
  private func failureTracedUpToItsStep(_ finding: Finding, history: String) async
    -> Simulation.Failure
  {
    var report = failure(finding, in: run, history: "\(history).").report
    if let step = finding.step {
      let again = await replay(run.summary.constraints, of: run, for: .trace(lastStep: step))
      if again.summary.course == finding.course && again.hasPassed {
        report.takeTrace(from: again)
      } else {
        report.history = "\(history). \(wentDifferently)"
      }
    }
    return Simulation.Failure(report: report, token: report.token ?? "")
  }

  /// As a user's replay would run it, with nothing that the search had learned.
  private func replay(_ constraints: [Constraint], of failed: Execution, for purpose: RunPurpose)
    async
    -> Execution
  {
    let conditions = run.conditions.replaying(failed.summary.conditions)
    return await body.run(under: Replay(constraints), conditions, for: purpose)
  }

  private func failure(_ finding: Finding, in run: Execution, history: String, token: Token? = nil)
    -> Simulation.Failure
  {
    let token = (token ?? run.token(for: finding)).description
    var report = Report(finding, of: body.settings)
    report.takeTrace(from: run)
    (report.history, report.token, report.showsWholeTrace) = (history, token, showsWholeTrace)
    return Simulation.Failure(report: report, token: token)
  }
}
