import StillwaterRuntime
import StillwaterSearch

/// Looks for a shorter schedule that fails as a run did.
@available(Stillwater 1, *)
final class Reduction {
  private static let attempts: Int = 1_000
  /// Runs for a direct search among the shortest schedules, which resetting choices can miss.
  private static let shortSearchRuns: Int = 300

  private let finding: Finding
  private let body: Body
  private var conditions: RunConditions
  private var best: Run
  /// For all runs together, so that a failure by spinning stays quick.
  private var stepsLeft: Int = 500_000

  init(of run: Run, failingWith finding: Finding, body: Body) {
    self.finding = finding
    self.body = body
    best = run
    conditions = run.conditions
    (conditions.uuidSeed, conditions.trail) = (run.summary.token.conditions.uuidSeed, nil)
  }

  func shortestRun() async -> Run {
    await resetChoices()
    if choices.count > 1 { await searchSchedules(upTo: choices.count - 1) }
    if let sharing: Sharing = conditions.sharing, sharing.hasLastingPoint(in: choices) {
      sharing.forgetLastingPoints()
      await searchSchedules(upTo: choices.count)
    }
    return best
  }

  private var choices: [Choice] { best.summary.token.choices }
  private var mayGoOn: Bool { stepsLeft > 0 && !Task.isCancelled }

  private func resetChoices() async {
    var reducer: Reducer = Reducer(failing: choices, attempts: Self.attempts)
    while mayGoOn, let candidate: [Choice] = reducer.nextCandidate() {
      guard let run: Run = await runIfFailing(under: LooseReplay(candidate)) else { continue }
      if reducer.failedAgain(with: run.summary.token.choices) { best = run }
    }
  }

  private func searchSchedules(upTo choiceCount: Int) async {
    let search: Exhaustive = Exhaustive(bound: choiceCount, sharing: conditions.sharing)
    for _ in 0..<Self.shortSearchRuns {
      guard mayGoOn, search.beginRun() else { return }
      if let run: Run = await runIfFailing(under: search) {
        best = run
        return
      }
      search.endRun()
    }
  }

  private func runIfFailing(under strategy: any SearchStrategy) async -> Run? {
    let run: Run = await body.run(under: strategy, conditions, for: .reduction)
    stepsLeft = run.wasStuck ? 0 : stepsLeft - run.summary.stepCount
    return finding.isSameBug(as: run.journal.findings.first) ? run : nil
  }
}
