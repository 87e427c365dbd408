import StillwaterRuntime
import StillwaterSearch

/// Looks for a shorter schedule that fails as a run did.
@available(Stillwater 1, *)
final class Reduction {
  /// For a direct search among the shortest schedules, which dropping choices can miss.
  private static let shortSearch: (runs: Int, steps: Int) = (300, 500_000)

  /// Whether there were still choices to try without.
  private(set) var hasRunOutOfTime: Bool = false

  private let finding: Finding
  private let body: Body
  private var conditions: RunConditions
  private var best: Run
  private var timeLeft: Duration

  init(of run: Run, failingWith finding: Finding, body: Body) {
    self.finding = finding
    self.body = body
    best = run
    conditions = run.conditions
    (conditions.uuidSeed, conditions.trail) = (run.summary.token.conditions.uuidSeed, nil)
    // Every attempt that fails by spinning takes all the steps that there are.
    timeLeft = body.settings.watchdogLimit / (finding.kind == .stepLimit ? 5 : 1)
  }

  func shortestRun() async -> Run {
    if !choices.isEmpty, let run: Run = await runIfFailing(under: Replay()) { best = run }
    if choices.count > 1 { await dropChoices() }
    if choices.count > 1 { await searchSchedules(upTo: choices.count - 1) }
    if let sharing: Sharing = conditions.sharing, sharing.hasLastingPoint(in: choices) {
      sharing.forgetLastingPoints()
      await searchSchedules(upTo: choices.count)
    }
    return best
  }

  private var choices: [Choice] { best.choices }
  private var mayGoOn: Bool { timeLeft > .zero && !Task.isCancelled }

  /// The attempts name choices by `Landmarks`, and a token does not. Positions translate between them.
  private func dropChoices() async {
    guard let counted: Run = await runIfFailing(under: Replay(best.summary.token)),
      let named = await attempt(PositionalReplay(counted.choices))
    else { return }
    var reducer: Reducer = Reducer(failing: named.choices)
    var waits: Waits = named.waits
    while let candidate: [Choice] = reducer.nextCandidate() {
      hasRunOutOfTime = timeLeft <= .zero
      guard mayGoOn else { break }
      guard let failed = await attempt(LooseReplay(candidate, waits: waits)) else { continue }
      if reducer.failedAgain(with: failed.choices) { waits = failed.waits }
    }
    guard reducer.best.count < choices.count else { return }
    if let run: Run = await runIfFailing(under: PositionalReplay(reducer.best)) { best = run }
  }

  private func searchSchedules(upTo choiceCount: Int) async {
    let search: Exhaustive = Exhaustive(bound: choiceCount, sharing: conditions.sharing)
    let affordable: Int = Self.shortSearch.steps / max(1, best.summary.stepCount)
    for _ in 0..<min(Self.shortSearch.runs, affordable) {
      guard mayGoOn, search.beginRun() else { return }
      if let run: Run = await runIfFailing(under: search) {
        best = run
        return
      }
      search.endRun()
    }
  }

  private func attempt(_ strategy: any SearchStrategy) async -> (choices: [Choice], waits: Waits)? {
    let recorder: WaitRecorder = WaitRecorder(strategy)
    return await runIfFailing(under: recorder, byLandmarks: true).map {
      ($0.choices, recorder.waits)
    }
  }

  private func runIfFailing(
    under strategy: any SearchStrategy, byLandmarks: Bool = false
  ) async -> Run? {
    var conditions: RunConditions = conditions
    conditions.namesByLandmarks = byLandmarks
    let run: Run = await body.run(under: strategy, conditions, for: .reduction)
    timeLeft = run.wasStuck ? .zero : timeLeft - .nanoseconds(run.realNanoseconds)
    return finding.isSameBug(as: run.journal.findings.first) ? run : nil
  }
}

@available(Stillwater 1, *)
extension Run {
  fileprivate var choices: [Choice] { summary.token.choices }
}
