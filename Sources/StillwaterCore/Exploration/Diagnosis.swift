import StillwaterRuntime
import StillwaterSearch

/// Turns a failing run into a report: reduces its schedule, and replays that to confirm it.
@available(Stillwater 1, *)
struct Diagnosis {
  private static let reductionAttempts: Int = 1_000
  /// Runs for a direct search among the shortest schedules, which resetting choices can miss.
  private static let shortSearchRuns: Int = 300
  /// Reducing stops after this many steps in all, so that a failure by spinning stays quick.
  private static let stepBudget: Int = 500_000
  /// These take real time or depend on it, so that a re-run is slow or proves nothing.
  private static let unrepeatableKinds: [Finding.Kind] = [.blocked, .escaped, .misuse]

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
    if first.isAlreadyShown { return [await failureTracedUpToItsStep(first, history: history)] }
    if Self.unrepeatableKinds.contains(first.kind) {
      return [failure(first, in: run, history: "\(history).")]
    }

    let found: [Choice] = run.choices
    let reduced: [Choice] = await reduce(found, failingWith: first)
    let confirming: Run = await body.run(under: Replay(reduced, isStrict: true), for: .trace())
    guard let confirmed: Finding = confirming.journal.findings.first,
      first.isRepeated(by: confirmed)
    else { return [failure(first.unrepeated, in: run, history: "\(history).")] }

    var story: String = history
    if reduced.count < found.count {
      story += ", reduced from \(counted(found.count, "forced choice")) to \(reduced.count),"
    }
    story += " and replayed to confirm."
    if reduced.isEmpty && hasFIFOPassed {
      story += " The same schedule passed on run 1, so look for state that outlives a run."
    }
    return [failure(confirmed, in: confirming, history: story)]
  }

  /// Every finding counts here, as every failed assertion of an ordinary test does.
  private func failuresOfGivenRun(_ findings: [Finding]) -> [Simulation.Failure] {
    let token: String = Token(choices: plan.choices).description
    return findings.enumerated().map { (index: Int, finding: Finding) in
      var report: Report = Report(finding, callSite: run.settings.location)
      if index == 0 { report.takeTrace(from: run) }
      if plan.isReplay && finding.kind != .diverged { report.token = token }
      return Simulation.Failure(report: report, token: token)
    }
  }

  /// A whole re-run would show the failure a second time, so this one stops just short of it.
  private func failureTracedUpToItsStep(
    _ finding: Finding, history: String
  ) async -> Simulation.Failure {
    var report: Report = failure(finding, in: run, history: "\(history).").report
    if let step: Int = finding.step {
      let replay: Replay = Replay(run.choices, isStrict: false)
      report.takeTrace(from: await body.run(under: replay, for: .trace(lastStep: step)))
    }
    return Simulation.Failure(report: report, token: report.token ?? "")
  }

  private func reduce(_ choices: [Choice], failingWith finding: Finding) async -> [Choice] {
    var reducer: Reducer = Reducer(failing: choices, attempts: Self.reductionAttempts)
    var steps: Int = 0
    while steps < Self.stepBudget, !Task.isCancelled,
      let candidate: [Choice] = reducer.nextCandidate()
    {
      let attempt: Run = await body.run(under: Replay(candidate, isStrict: false), for: .reduction)
      steps += attempt.summary.stepCount
      if finding.isSameBug(as: attempt.journal.findings.first) {
        reducer.failedAgain(with: attempt.choices)
      }
      if attempt.wasStuck { return reducer.best }
    }

    guard reducer.best.count > 1 else { return reducer.best }
    let shortest: Exhaustive = Exhaustive(bound: reducer.best.count - 1)
    var runsLeft: Int = Self.shortSearchRuns
    while steps < Self.stepBudget, runsLeft > 0, !Task.isCancelled, shortest.beginRun() {
      let attempt: Run = await body.run(under: shortest, for: .reduction)
      shortest.endRun()
      if finding.isSameBug(as: attempt.journal.findings.first) { return attempt.choices }
      if attempt.wasStuck { break }
      steps += attempt.summary.stepCount
      runsLeft -= 1
    }
    return reducer.best
  }

  private func failure(_ finding: Finding, in run: Run, history: String) -> Simulation.Failure {
    let token: String = run.summary.token.description
    var report: Report = Report(finding, callSite: run.settings.location)
    report.takeTrace(from: run)
    report.history = history
    report.token = token
    return Simulation.Failure(report: report, token: token)
  }
}

@available(Stillwater 1, *)
extension Run {
  fileprivate var choices: [Choice] { summary.token.choices }
}
