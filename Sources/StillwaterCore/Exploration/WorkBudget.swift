import StillwaterRuntime

/// A limit on the extra runs of a reduction or a replay. It counts work and not time, so that a slow or
/// busy machine comes to the same result.
@available(Stillwater 1, *)
struct WorkBudget {
  private var runsLeft: Int = 2_000
  /// See `DefaultBudget`.
  private var workLeft: Int = 12_000_000_000
  /// What a run puts in a fresh static is never freed.
  private let growth: Growth = Growth()
  private var runCount: Int = 0

  var isSpent: Bool { runsLeft <= 0 || workLeft <= 0 }

  mutating func spend(on run: Execution) {
    // Each run that gets stuck takes all the time that the watchdog allows.
    runsLeft = run.wasStuck ? 0 : runsLeft - 1
    runCount += 1
    if run.timeline.settings.hasFreshStatics && growth.exceeds(megabytes: 400, afterRun: runCount) {
      runsLeft = 0
    }
    let summary = run.summary
    // Looking a constraint up, and recording it again, takes about as long as a step.
    workLeft -= summary.work + 4_000 * summary.constraints.count
  }
}
