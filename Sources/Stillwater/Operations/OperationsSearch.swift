import StillwaterRuntime
import StillwaterSearch

/// The body of an `exploreOperations`, and its judge. It has one run under way at a time.
@available(Stillwater 1, *)
final class OperationsSearch<Subject>: Reviewer, @unchecked Sendable {
  /// What the next run is for.
  private enum Errand {
    case search
    case shrinking(Scenario)
    case oneAtATime([Int])
  }

  /// How many runs a smaller scenario gets to fail in, and all of them together.
  private static var shrinkingRuns: (each: Int, all: Int) { (300, 15_000) }
  /// How often an order is made again, with other random numbers, before its results are held against a run.
  private static var recheckCount: UInt64 { 4 }

  private let makeSubject: () async throws -> Subject
  private let menu: CallMenu
  private let performers: [@Sendable (Subject) async -> CallResult]
  private let finder: OrderFinder = OrderFinder()
  private var errand: Errand = .search
  /// Of the run that began last.
  private var performance: Performance?
  private var scenario: Scenario = Scenario()

  init(of operations: Operations<Subject>, on makeSubject: @escaping () async throws -> Subject) {
    (menu, performers, self.makeSubject) = (operations.menu, operations.performers, makeSubject)
  }

  func performRun(on sim: Simulation) async throws {
    let (timeline, performance, errand) = (sim.timeline, Performance(of: menu), errand)
    self.performance = performance
    switch errand {
    case .search:
      var planner = ScenarioPlanner(
        for: menu, run: timeline.placeInSearch.run, seed: timeline.placeInSearch.seed)
      scenario = Scenario(choosingFrom: menu, on: timeline, planned: planner.makeScenario())
    case .shrinking(let planned):
      scenario = Scenario(choosingFrom: menu, on: timeline, planned: planned)
    case .oneAtATime: break
    }
    // Being used from several tasks at once is what the subject is tested for.
    nonisolated(unsafe) let subject = try await makeSubject()
    let performer: Performance.Performer = { [performers] in await performers[$0](subject) }
    guard case .oneAtATime(let kinds) = errand else {
      return await performance.perform(scenario, on: timeline, by: performer)
    }
    await performance.perform(oneAtATime: kinds, on: timeline, by: performer)
  }

  // MARK: - Reviewer

  func review(_ run: Execution, of body: Body) async {
    if case .oneAtATime = errand { return }
    guard let calls = performance.take()?.calls, !calls.isEmpty, !run.endsSearch else { return }
    let report = OperationsReport(calls: calls, menu: menu, location: body.settings.location)
    var finding: Finding?
    if run.hasPassed {
      let mismatches = await finder.mismatches(in: calls) {
        await perform(oneAtATime: $0, in: body)
      }
      // The runs of a test that has been cancelled stop half way.
      guard let closest = mismatches.first, !body.settings.isCancelled else { return }
      // A spurious wake-up or a fault changes the results of a deterministic subject too.
      let wasDisturbed = run.summary.constraints.contains {
        if case .answer(let kind, _) = $0.effect {
          kind == .liberty || kind == .fault
        } else {
          false
        }
      }
      if !wasDisturbed { finding = await undetermined(at: closest, of: report, in: body) }
      finding = finding ?? report.unexplained(by: mismatches)
    }
    run.review(failing: finding, orExplaining: "The calls so far:\n\(report.table)")
  }

  func shrink(_ run: Execution, of body: Body, searching recipe: SearchRecipe) async -> Execution {
    defer { errand = .search }
    var (best, runsLeft) = ((run: run, scenario: scenario), Self.shrinkingRuns.all)
    var (tried, candidates): (Set<Scenario>, ArraySlice<Scenario>) = (
      [], scenario.simplified(by: menu)[...]
    )
    while let candidate = candidates.popFirst(), runsLeft > 0, !Task.isCancelled {
      let failure = best.run.findings[0]
      // Any other of these takes real time, or shows itself, in each run.
      guard !failure.isFinal || failure.kind == .misuse, !best.run.hasSpoiledProcess else { break }
      guard tried.insert(candidate).inserted else { continue }
      errand = .shrinking(candidate)
      let runs = RunSeries(recipe.leg(0..<Self.shrinkingRuns.each), settings: body.settings)
      let limit =
        candidate.parts[Scenario.callers].count { !$0.isEmpty } > 1
        ? Self.shrinkingRuns.each : Self.shrinkingRuns.each / 10
      let last = await body.run(runs, atMost: limit) { run in
        runsLeft -= 1 + run.summary.work / 1_000_000
        return !run.hasPassed || runsLeft <= 0
      }
      guard let last, let kind = last.findings.first?.kind, kind == failure.kind || kind == .misuse
      else { continue }
      (best, candidates) = ((last, candidate), candidate.simplified(by: menu)[...])
    }
    return best.run
  }

  // MARK: - One at a time

  /// The call in whose turn the run fails is left out, and so are those after it.
  private func perform(oneAtATime kinds: [Int], in body: Body, seed: UInt64 = 0) async
    -> [Performance.Call]
  {
    let outer = exchange(&errand, with: .oneAtATime(kinds))
    defer { errand = outer }
    var conditions = RunConditions()
    conditions.seed = seed
    let run = await body.run(under: Replay(), conditions, for: .reduction)
    let calls = performance.take()?.calls ?? []
    return run.hasPassed || calls.last?.outcome != nil ? calls : calls.dropLast()
  }

  /// The failure to report if the subject gives other results even when no two calls overlap.
  private func undetermined(
    at mismatch: OrderFinder.Mismatch, of report: OperationsReport, in body: Body
  ) async -> Finding? {
    let calls = report.calls
    let kinds = mismatch.order.map { calls[$0].kind }
    let known = finder.results(of: kinds)
    if zip(calls, calls.dropFirst()).allSatisfy({ $0.outcome?.end ?? .max < $1.begin }) {
      return report.undetermined(
        kinds, giving: [mismatch.order.map { calls[$0].outcome?.result }, known])
    }
    for seed in 1...Self.recheckCount {
      let again = await perform(oneAtATime: kinds, in: body, seed: seed).map { $0.outcome?.result }
      if again.count == known.count && again != known {
        return report.undetermined(kinds, giving: [known, again])
      }
    }
    return nil
  }
}
