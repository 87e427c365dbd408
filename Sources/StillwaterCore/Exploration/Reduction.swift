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
  private var best: Token
  /// For all runs together, so that a failure by spinning stays quick.
  private var stepsLeft: Int = 500_000

  init(of run: Run, failingWith finding: Finding, body: Body) {
    self.finding = finding
    self.body = body
    best = run.summary.token
    conditions = run.conditions
    (conditions.uuidSeed, conditions.trail) = (best.conditions.uuidSeed, nil)
  }

  func shortestToken() async -> Token {
    await resetChoices()
    if best.choices.count > 1 { await searchSchedules(upTo: best.choices.count - 1) }
    if let sharing: Sharing = conditions.sharing, sharing.hasLastingPoint(in: best.choices) {
      sharing.forgetLastingPoints()
      await searchSchedules(upTo: best.choices.count)
    }
    return best
  }

  private var mayGoOn: Bool { stepsLeft > 0 && !Task.isCancelled }

  private func resetChoices() async {
    var reducer: Reducer = Reducer(failing: best.choices, attempts: Self.attempts)
    while mayGoOn, let candidate: [Choice] = reducer.nextCandidate() {
      guard let token: Token = await tokenIfFailing(under: LooseReplay(candidate)) else { continue }
      if reducer.failedAgain(with: token.choices) { best = token }
    }
  }

  private func searchSchedules(upTo choiceCount: Int) async {
    let search: Exhaustive = Exhaustive(bound: choiceCount, sharing: conditions.sharing)
    for _ in 0..<Self.shortSearchRuns {
      guard mayGoOn, search.beginRun() else { return }
      if let token: Token = await tokenIfFailing(under: search) {
        best = token
        return
      }
      search.endRun()
    }
  }

  private func tokenIfFailing(under strategy: any SearchStrategy) async -> Token? {
    let run: Run = await body.run(under: strategy, conditions, for: .reduction)
    stepsLeft = run.wasStuck ? 0 : stepsLeft - run.summary.stepCount
    return finding.isSameBug(as: run.journal.findings.first) ? run.summary.token : nil
  }
}
