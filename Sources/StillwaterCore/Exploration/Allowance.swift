import Dispatch
import StillwaterRuntime
import StillwaterSearch

/// Decides after each passing run whether a leg is to stop short of its last run.
@available(Stillwater 1, *)
struct Allowance {
  enum End: Equatable, Sendable {
    /// No other run could go differently.
    case noChoice
    /// The runs show nothing new in kind, or not even a new ordering.
    case driedUp(hasNewOrderings: Bool)
    /// The search has done all the work that the default budget allows.
    case capped
    /// The time that was asked for has passed.
    case timeIsUp
    /// The runs have filled the heap, in a process that cannot be replaced.
    case outOfMemory
    /// They have taken enough of it that the leg is to go on in another process.
    case grown
  }

  /// Work is counted only where it can be seen, so the default budget also has these limits, in nanoseconds.
  private static let timeLimits: (processor: Int64, real: Int64) = (10_000_000_000, 60_000_000_000)
  /// In megabytes: for a leg, for a search with the default budget, and for any other that stays in one process.
  private static let growthLimits: (leg: Int, byDefault: Int, search: Int) = (90, 500, 1_000)

  private let plan: SearchPlan
  private let settings: RunSettings
  private let deadline: UInt64?
  private let growth: (inLeg: Growth?, inSearch: Growth?)
  /// Only the default budget has one, since reading it is a system call.
  private let stopwatch: ProcessorStopwatch?
  private var budget: DefaultBudget = DefaultBudget()

  init(
    for plan: SearchPlan, with settings: RunSettings, until deadline: UInt64?,
    growth: (inLeg: Growth?, inSearch: Growth?)
  ) {
    (self.plan, self.settings, self.deadline, self.growth) = (plan, settings, deadline, growth)
    stopwatch = plan.hasDefaultBudget ? ProcessorStopwatch() : nil
  }

  mutating func end(after run: Execution, of runs: RunSeries) -> End? {
    if plan.runs == nil && !plan.recipe.isExhaustive && !runs.hadAlternatives { return .noChoice }
    if let deadline, DispatchTime.now().uptimeNanoseconds >= deadline { return .timeIsUp }
    if plan.hasDefaultBudget { return endOfDefaultBudget(after: run, of: runs) }
    if growth.inSearch?.exceeds(megabytes: Self.growthLimits.search, afterRun: runs.count) == true {
      return .outOfMemory
    }
    return growth.inLeg?.exceeds(megabytes: Self.growthLimits.leg, afterRun: runs.count) == true
      ? .grown : nil
  }

  private mutating func endOfDefaultBudget(after run: Execution, of runs: RunSeries) -> End? {
    let aims = plan.recipe.method == .portfolio
    let hasLead =
      (aims && runs.sharing?.hasUntriedLead == true) || !settings.goals.areReached
      || runs.count < settings.leastRuns
    let end = budget.spend(
      run.summary.work, feedback: plan.recipe.isExhaustive ? nil : runs.feedback, hasLead: hasLead)
    if end == .driedUp || end == .ample { return .driedUp(hasNewOrderings: end == .ample) }
    let hasGrown =
      growth.inSearch?.exceeds(megabytes: Self.growthLimits.byDefault, afterRun: runs.count) == true
    return end == .spent || isLate(afterRun: runs.count) || hasGrown ? .capped : nil
  }

  /// Waiting for a processor does not count, or a busy machine would miss the bugs that an idle one finds.
  private func isLate(afterRun count: Int) -> Bool {
    // Stopping before a run that would pass a limit keeps a test of very long runs near it.
    let reaches = { (limit: Int64, time: Int64) in time + time / Int64(2 * count) >= limit }
    guard reaches(Self.timeLimits.processor, settings.engineTime) else { return false }
    // A run that waits for real work uses no processor, however idle the machine is.
    if settings.hasRealEffects || reaches(Self.timeLimits.real, settings.engineTime) { return true }
    return reaches(Self.timeLimits.processor, stopwatch?.nanoseconds ?? 0)
  }
}
