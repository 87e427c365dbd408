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
  private static let unrepeatableKinds: [Simulation.Failure.Kind] = [.blocked, .escaped, .misuse]

  private let run: Run
  /// How the run was found, or `nil` if it was given.
  private let history: String?
  private let plan: SearchPlan
  /// Whether the search's first run passed with no forced choice.
  private let hasFIFOPassed: Bool

  init(of run: Run, history: String?, plan: SearchPlan, hasFIFOPassed: Bool) {
    self.run = run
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

    let found: [Choice] = run.chooser.choices
    let reduced: [Choice] = await reduce(found, failingWith: first)
    let confirming: Run = await perform(Replay(reduced, isStrict: true), isTracing: true)
    guard let confirmed: Finding = confirming.journal.findings.first,
      first.isRepeated(by: confirmed)
    else { return [failure(Self.divergence(of: first), in: run, history: "\(history).")] }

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
      var report: Report = Report(finding: finding, callSite: run.settings.location)
      if index == 0 { (report.rows, report.droppedRowCount) = run.journal.trace }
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
      let replay: Replay = Replay(run.chooser.choices, isStrict: false)
      let partial: Run = Run(settings: run.settings, strategy: replay, isTracing: true)
      partial.lastStep = step
      await partial.perform()
      let notes: [TraceRow] = report.rows.filter { (row: TraceRow) in row.step == step }
      (report.rows, report.droppedRowCount) = partial.journal.trace
      report.rows += notes
    }
    return Simulation.Failure(report: report, token: report.token ?? "")
  }

  private func reduce(_ choices: [Choice], failingWith finding: Finding) async -> [Choice] {
    var reducer: Reducer = Reducer(failing: choices, attempts: Self.reductionAttempts)
    var steps: Int = 0
    while steps < Self.stepBudget, !Task.isCancelled,
      let candidate: [Choice] = reducer.nextCandidate()
    {
      let attempt: Run = await perform(Replay(candidate, isStrict: false))
      steps += attempt.stepCount
      if finding.isRepeated(by: attempt.journal.findings.first) {
        reducer.failedAgain(with: attempt.chooser.choices)
      }
      if attempt.heartbeat.isSeized { return reducer.best }
    }

    guard reducer.best.count > 1 else { return reducer.best }
    let shortest: Exhaustive = Exhaustive(bound: reducer.best.count - 1)
    var runsLeft: Int = Self.shortSearchRuns
    while steps < Self.stepBudget, runsLeft > 0, !Task.isCancelled, shortest.beginRun() {
      let attempt: Run = await perform(shortest)
      shortest.endRun()
      if finding.isRepeated(by: attempt.journal.findings.first) { return attempt.chooser.choices }
      if attempt.heartbeat.isSeized { break }
      steps += attempt.stepCount
      runsLeft -= 1
    }
    return reducer.best
  }

  private func perform(_ strategy: any SearchStrategy, isTracing: Bool = false) async -> Run {
    let attempt: Run = Run(settings: run.settings, strategy: strategy, isTracing: isTracing)
    attempt.isPatient = isTracing
    await attempt.perform()
    return attempt
  }

  private func failure(_ finding: Finding, in run: Run, history: String) -> Simulation.Failure {
    let token: String = Token(choices: run.chooser.choices).description
    var report: Report = Report(finding: finding, callSite: run.settings.location)
    (report.rows, report.droppedRowCount) = run.journal.trace
    report.history = history
    report.token = token
    return Simulation.Failure(report: report, token: token)
  }

  private static func divergence(of original: Finding) -> Finding {
    var finding: Finding = Finding(
      .diverged,
      "Diverged: this failure did not repeat when its schedule was replayed.\n\(original.message)",
      at: original.location)
    finding.parties = original.parties
    finding.advice = [
      """
      The body depends on something other than the schedule. The usual causes are the order of a \
      Set or Dictionary, a UUID or random number, and statics that outlive a run.
      """
    ]
    return finding
  }
}
