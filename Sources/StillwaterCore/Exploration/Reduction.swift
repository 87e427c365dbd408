import StillwaterRuntime
import StillwaterSearch

/// Looks for a simpler schedule that fails as a run did.
@available(Stillwater 1, *)
final class Reduction {
  /// For a direct search among the shortest schedules, which dropping constraints can miss.
  private static let shortSearch: (runs: Int, steps: Int) = (300, 500_000)

  /// The simplest schedule so far, and the run that it gave.
  private(set) var constraints: [Constraint]
  private(set) var run: Execution
  /// Whether the budget was spent while there were still constraints to try without.
  private(set) var wasCutShort: Bool = false
  private let finding: Finding
  private let body: Body
  private let conditions: RunConditions
  private var budget: WorkBudget = WorkBudget()

  init(of run: Execution, failingWith finding: Finding, body: Body) {
    (self.run, self.finding, self.body) = (run, finding, body)
    constraints = run.summary.constraints
    conditions = run.conditions.reducing(run.summary.conditions)
  }

  func perform() async {
    if !constraints.isEmpty, let failed = await runIfFailing(under: Replay()) {
      (run, constraints) = (failed, [])
    }
    await simplify()
    if constraints.forcedCount > 1 {
      await searchSchedules(upTo: min(constraints.count, constraints.forcedCount - 1))
    }
    if let sharing = conditions.sharing, sharing.hasLastingPoint(in: constraints) {
      sharing.forgetLastingPoints()
      await searchSchedules(upTo: constraints.count)
    }
  }

  private var mayGoOn: Bool { !budget.isSpent && !Task.isCancelled }

  private func simplify() async {
    var reducer = Reducer(failing: constraints)
    while let candidate = reducer.nextCandidate() {
      wasCutShort = budget.isSpent
      guard mayGoOn else { return }
      let replay = Replay(candidate)
      guard let failed = await runIfFailing(under: replay) else { continue }
      // Both give this run. What the run recorded names the steps that really came.
      let (recorded, used) = (failed.summary.constraints, replay.used)
      if reducer.failedAgain(with: used.count < recorded.count ? used : recorded) {
        (run, constraints) = (failed, reducer.best)
      }
    }
  }

  private func searchSchedules(upTo constraintCount: Int) async {
    let search = Exhaustive(bound: constraintCount, sharing: conditions.sharing)
    for _ in 0..<min(Self.shortSearch.runs, Self.shortSearch.steps / max(1, run.summary.stepCount))
    {
      guard mayGoOn, search.beginRun() else { return }
      if let failed = await runIfFailing(under: search) {
        (run, constraints) = (failed, failed.summary.constraints)
        return
      }
      search.endRun()
    }
  }

  private func runIfFailing(under strategy: any SearchStrategy) async -> Execution? {
    let run = await body.run(under: strategy, conditions, for: .reduction)
    budget.spend(on: run)
    return finding.isSameBug(as: run.findings.first) ? run : nil
  }
}
