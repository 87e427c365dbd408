import Dispatch
import StillwaterDispatch
import StillwaterRuntime
import StillwaterSearch

/// Makes the runs of a search, or this process's legs of it, until one fails.
@available(Stillwater 1, *)
final class Hunt {
  /// What came of one leg.
  private struct Leg {
    var outcome: Explorer.Outcome
    var tally: Tally = Tally()
    var end: Allowance.End?
    /// Whether it has failed, or the test wants no more runs.
    var decides: Bool = true
  }

  /// A search that is shorter would end before another worker could join it.
  private static let timeBeforeSharing: Duration = .milliseconds(50)

  private let body: Body
  private let plan: SearchPlan
  private let supervisor: (any Supervisor)?
  private let growth: Growth?
  private var progress: Progress
  private var timeToShare: ContinuousClock.Instant? = .now + timeBeforeSharing

  init(in body: Body, following plan: SearchPlan, under supervisor: (any Supervisor)?) {
    (self.body, self.plan, self.supervisor) = (body, plan, plan.hasLegs ? supervisor : nil)
    let isWatched = body.settings.hasFreshStatics && !plan.isSingleRun
    growth = isWatched && self.supervisor?.replacesProcess != true ? Growth() : nil
    progress = Progress(of: body.settings, following: plan)
  }

  /// Returns `nil` if another process is to finish the search.
  func perform() async -> Explorer.Outcome? {
    defer { progress.finish() }
    let deadline = plan.time.map {
      DispatchTime.now().uptimeNanoseconds + UInt64($0.saturatedNanoseconds)
    }
    guard let supervisor else {
      let leg = await perform(
        0..<plan.runLimit, until: deadline, showingProgress: !plan.isSingleRun)
      return leg.decides ? leg.outcome : concluding(leg.outcome, with: leg.tally)
    }
    var request = LegDealer.Request(runLimit: plan.runLimit, deadline: deadline)
    var outcome = Explorer.Outcome()
    while true {
      switch await supervisor.nextLeg(request) {
      case .leave: return nil
      case .conclude(let tally): return concluding(outcome, with: tally)
      case .leg(let runs, let deadline, let showsProgress):
        let leg = await perform(runs, until: deadline, showingProgress: showsProgress)
        if leg.decides { return leg.outcome }
        (outcome, request.tally) = (leg.outcome, leg.tally)
        request.rest = outcome.runs < runs.upperBound ? outcome.runs..<runs.upperBound : nil
        request.isLast = leg.end == .noChoice || leg.end == .outOfMemory
      }
    }
  }

  private func perform(_ leg: Range<Int>, until deadline: UInt64?, showingProgress: Bool) async
    -> Leg
  {
    if leg.lowerBound == 0, let outcome = await replayRegressions() { return Leg(outcome: outcome) }
    let runs = plan.makeRuns(of: leg, settings: body.settings)
    var allowance = Allowance(
      for: plan, with: body.settings, until: deadline,
      growth: (supervisor == nil ? nil : Growth(), growth))
    var end: Allowance.End?
    let last = await body.run(runs, atMost: leg.count) { run in
      if showingProgress { progress.update(runs: leg.lowerBound + runs.count) }
      guard run.hasPassed, !plan.isSingleRun else { return true }
      offerToShareIfDue()
      end = runs.count < leg.count ? allowance.end(after: run, of: runs) : nil
      return end != nil
    }
    let count = leg.lowerBound + runs.count
    var outcome = Explorer.Outcome(
      runs: count, orderings: runs.feedback?.orderingCount ?? runs.count)
    if let last, !last.hasPassed {
      outcome.failures = await failures(of: last, in: runs, number: count)
      return Leg(outcome: outcome)
    }
    let isCancelled =
      last?.wasCancelled == true || (Task.isCancelled && runs.count < leg.count && end == nil)
    outcome.coverage =
      isCancelled
      ? Coverage(.cancelled) : Coverage(of: runs, endedBy: end, plan: plan, settings: body.settings)
    return Leg(
      outcome: outcome, tally: Tally(of: runs, with: body.settings), end: end,
      decides: isCancelled || last?.endsSearch == true || plan.isSingleRun)
  }

  /// Returns the outcome of the first that fails.
  private func replayRegressions() async -> Explorer.Outcome? {
    for token in plan.regressions {
      let outcome = await Ladder(for: token, of: body, plan: plan).climb(searching: false)
      if outcome.failure != nil { return outcome }
    }
    return nil
  }

  /// The outcome of a search whose every run has passed.
  private func concluding(_ last: Explorer.Outcome, with tally: Tally) -> Explorer.Outcome {
    var outcome = last
    outcome.runs = tally.runs
    if tally.hasChangedFiles { body.settings.realDisk.hasChangingRuns = true }
    (outcome.coverage.notes, outcome.coverage.warnings) = (
      last.coverage.notes + tally.notes(withTimes: body.settings.adoption == nil), tally.warnings
    )
    guard let (name, location) = tally.goals.open.first else { return outcome }
    let message = "None of \(counted(tally.runs, "run")) made \"\(name)\" true."
    // Another shard may well have.
    guard plan.recipe.shard == .whole else {
      outcome.coverage.warnings.append(message)
      return outcome
    }
    let advice =
      "The test may not get to the case that it is for. If that case is only rare, raise `runs:`."
    let finding = Finding(.assertion, message, at: location, advice: [advice])
    outcome.failures = Search.outcome(withoutRunning: finding, of: body.settings).failures
    return outcome
  }

  private func offerToShareIfDue() {
    guard let supervisor, let time = timeToShare, .now > time else { return }
    timeToShare = nil
    if !body.settings.hasRealEffects { supervisor.offerToShare() }
  }

  private func failures(of run: Execution, in runs: RunSeries, number: Int) async
    -> [Simulation.Failure]
  {
    let run = await body.reviewer?.shrink(run, of: body, searching: plan.recipe) ?? run
    let diagnosis = Diagnosis(run: run, body: body)
    guard !plan.isSingleRun else { return diagnosis.everyFailure() }
    let method =
      (runs.strategy as? Sampler).map {
        $0.methodName.map { "\($0), seed \(plan.recipe.seed)" } ?? "first in, first out"
      } ?? "exhaustive"
    let history = "Found on run \(number) (\(method))"
    return [await diagnosis.failure(history: history, hasFIFOPassed: runs.hasFIFOPassed)]
  }
}
