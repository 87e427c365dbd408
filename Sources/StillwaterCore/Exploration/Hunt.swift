import StillwaterRuntime
import StillwaterSearch

/// Makes the runs of a search, or this process's legs of it, until one fails.
@available(Stillwater 1, *)
final class Hunt {
  /// In megabytes. A leg ends early once it has taken the first, so that its worker can be replaced. A search
  /// that cannot go on elsewhere stops at the second.
  private static let growthLimits: (leg: Int, search: Int) = (90, 1_000)
  /// A search that is shorter would end before another worker could join it.
  private static let timeBeforeSharing: Duration = .milliseconds(50)

  private let body: Body
  private let plan: SearchPlan
  private let supervisor: (any Supervisor)?
  private let growth: Growth?
  private var progress: Progress?
  private var timeToShare: ContinuousClock.Instant? = .now + timeBeforeSharing
  private var isOutOfMemory: Bool = false

  init(in body: Body, following plan: SearchPlan, under supervisor: (any Supervisor)?) {
    (self.body, self.plan, self.supervisor) = (body, plan, plan.hasLegs ? supervisor : nil)
    let isWatched = body.settings.hasFreshStatics && !plan.isSingleRun
    growth = isWatched && self.supervisor?.replacesProcess != true ? Growth() : nil
    progress = plan.isSingleRun ? nil : Progress(at: body.settings.location, of: plan.budget)
  }

  func perform() async -> Explorer.Outcome {
    defer { progress?.finish() }
    guard let supervisor else { return await outcome(of: 0..<plan.budget).outcome }
    var (result, rest): (Explorer.Outcome, Range<Int>?) = (Explorer.Outcome(), nil)
    while let leg = await supervisor.nextLeg(of: plan.budget, givingBack: rest) {
      let (outcome, endsSearch) = await outcome(of: leg)
      if endsSearch { return outcome }
      (result, rest) = (
        outcome, outcome.runs < leg.upperBound ? outcome.runs..<leg.upperBound : nil
      )
    }
    return result
  }

  private func outcome(of leg: Range<Int>) async -> (outcome: Explorer.Outcome, endsSearch: Bool) {
    let runs = plan.makeRuns(of: leg, settings: body.settings)
    let growthInLeg = supervisor == nil ? nil : Growth()
    let last = await body.run(runs, atMost: leg.count) { run in
      progress?.update(runs: leg.lowerBound + runs.count)
      guard run.hasPassed else { return true }
      offerToShareIfDue()
      isOutOfMemory =
        growth?.exceeds(megabytes: Self.growthLimits.search, afterRun: runs.count) == true
      return isOutOfMemory
        || growthInLeg?.exceeds(megabytes: Self.growthLimits.leg, afterRun: runs.count) == true
    }
    let count = leg.lowerBound + runs.count
    if let last, !last.hasPassed {
      return (
        Explorer.Outcome(failures: await failures(of: last, in: runs, number: count), runs: count),
        true
      )
    }
    let coverage =
      if last?.wasCancelled == true {
        Coverage(.cancelled)
      } else if isOutOfMemory && count < plan.budget {
        Coverage(.outOfMemory)
      } else {
        Coverage(of: runs, plan: plan, settings: body.settings)
      }
    let endsSearch = last?.endsSearch == true || isOutOfMemory || Task.isCancelled
    return (Explorer.Outcome(coverage: coverage, runs: count), endsSearch)
  }

  private func offerToShareIfDue() {
    guard let supervisor, let time = timeToShare, .now > time else { return }
    timeToShare = nil
    if !body.settings.hasRealEffects { supervisor.offerToShare() }
  }

  private func failures(of run: Execution, in runs: RunSeries, number: Int) async
    -> [Simulation.Failure]
  {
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
