import StillwaterRuntime
import StillwaterSearch

/// The replay of a token. It tries the schedule as written, then loosely, and then a short search, so that
/// a replay passes because the bug is gone, and not because an edit has moved it.
@available(Stillwater 1, *)
final class Ladder {
  private static let detourRuns: Int = 300
  private static let searchRuns: Int = 1_000
  private static let stale: String = "The token no longer gives this failure as written."

  private let token: Token
  private let body: Body
  private let plan: SearchPlan
  private var conditions: RunConditions
  private var budget: WorkBudget = WorkBudget()
  private var runCount: Int = 0
  private var hasSeenOtherFailure: Bool = false

  init(for token: Token, of body: Body, plan: SearchPlan) {
    (self.token, self.body, self.plan) = (token, body, plan)
    conditions = RunConditions()
    (conditions.seed, conditions.origin) = (plan.recipe.seed, token.schedule)
    conditions = conditions.replaying(token.conditions)
  }

  /// The last rung can be left out if a whole search is to follow.
  func climb(searching: Bool = true) async -> Explorer.Outcome {
    var constraints: [Constraint] = []
    var written: Execution?
    switch token.schedule {
    case .constraints(let list):
      (written, constraints) = (await runOnce(under: Replay(list)), list)
    case .earlier(let schedule):
      written = await runOnce(under: EarlierDecoder(schedule))
      constraints = written?.summary.constraints ?? []
      // Such a token has nothing that could be stale, and nothing to tell its failure from others by.
      if schedule.isEmpty { return outcome(of: written) }
    case .run(let number, let recipe):
      let runs = RunSeries(recipe, settings: body.settings, uuidSeed: token.conditions.uuidSeed)
      let found = await body.run(runs, atMost: number, until: tally)
      if let found {
        return await outcome(
          of: found, "The token gave this failure as written, on run \(runs.count)")
      }
    }
    if written.map({ isEnough($0) || $0.endsSearch }) == true || !plan.climbsLadder {
      return outcome(of: written)
    }

    if let found = await replayLoosely(constraints) {
      return await outcome(
        of: found, "\(Self.stale) It was found again by following the token loosely")
    }
    if searching, let found = await search(around: constraints) {
      return await outcome(of: found, "\(Self.stale) It was found again by a short search")
    }
    // A hold that no longer fits may keep a loop waiting. That is no failure of the program's.
    if written?.findings.first?.kind == .stepLimit { written = await runOnce(under: Replay()) }
    return outcome(of: written)
  }

  // MARK: - The rungs

  private func runOnce(under strategy: any SearchStrategy) async -> Execution? {
    let runs = RunSeries(
      strategy, settings: body.settings, conditions: conditions, purpose: .trace())
    runCount += 1
    return await body.run(runs, atMost: 1) { _ in true }
  }

  private func replayLoosely(_ constraints: [Constraint]) async -> Execution? {
    for replay in Replay.loosening(constraints) {
      let runs = RunSeries(replay, settings: body.settings, conditions: conditions)
      if let found = await find(in: runs, atMost: 1) { return found }
    }
    return nil
  }

  private func search(around constraints: [Constraint]) async -> Execution? {
    var (conditions, recipe) = (conditions, plan.recipe)
    if recipe.isInsideSteps { conditions.sharing = Sharing(watchesEveryRun: false) }
    let detour = Detour(from: constraints, sharing: conditions.sharing, seed: recipe.seed)
    let runs = RunSeries(detour, settings: body.settings, conditions: conditions)
    if let found = await find(in: runs, atMost: Self.detourRuns) { return found }
    recipe.drift = max(recipe.drift, conditions.drift)
    return await find(
      in: RunSeries(recipe, settings: body.settings), atMost: plan.runs ?? Self.searchRuns)
  }

  private func find(in runs: RunSeries, atMost limit: Int) async -> Execution? {
    guard !budget.isSpent, !Task.isCancelled else { return nil }
    let last = await body.run(runs, atMost: limit) { run in
      budget.spend(on: run)
      return tally(run) || budget.isSpent
    }
    return last.flatMap { isEnough($0) || $0.endsSearch ? $0 : nil }
  }

  // MARK: - What they give

  /// Counts a run that has ended, and returns whether it `isEnough`.
  private func tally(_ run: Execution) -> Bool {
    runCount += 1
    if isEnough(run) { return true }
    if !run.hasPassed { hasSeenOtherFailure = true }
    return false
  }

  /// Whether the run has failed as the token's did, or in a way that ends any search.
  private func isEnough(_ run: Execution) -> Bool {
    !run.hasPassed && (isSameFailure(run) || run.findings[0].isFinal || run.hasSpoiledProcess)
  }

  private func isSameFailure(_ run: Execution) -> Bool {
    run.findings.contains { token.failure?.resembles($0.fingerprint) != false }
  }

  private func outcome(of found: Execution, _ history: String) async -> Explorer.Outcome {
    guard !found.hasPassed else { return outcome(of: nil) }
    let history =
      isSameFailure(found) ? history : "This is not the token's failure. It was met in its replay"
    let failure = await Diagnosis(run: found, body: body, showsWholeTrace: true).failure(
      history: history)
    return Explorer.Outcome(failures: [failure], runs: runCount)
  }

  /// Whatever the schedule gives as written is a real failure, even if it is not the token's.
  private func outcome(of written: Execution?) -> Explorer.Outcome {
    guard let written, !written.hasPassed else {
      let extent: Coverage.Extent =
        Task.isCancelled
        ? .cancelled : hasSeenOtherFailure ? .replayedBesideOtherFailure : .replayed
      return Explorer.Outcome(coverage: Coverage(extent, of: body.settings), runs: runCount)
    }
    let isSame = isSameFailure(written)
    var fresh = written.token(for: written.findings.first)
    if case .constraints = token.schedule, isSame { fresh = token }
    let history =
      isSame
      ? "The token gave this failure as written."
      : "The token's own failure was not found again, but its schedule gave this one."
    let diagnosis = Diagnosis(run: written, body: body, showsWholeTrace: true)
    return Explorer.Outcome(
      failures: diagnosis.everyFailure(replaying: fresh, history: history), runs: runCount)
  }
}
