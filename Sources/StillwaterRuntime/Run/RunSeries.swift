import StillwaterSearch

/// The runs of one search: makes each in turn, and keeps count of what they have shown.
@available(Stillwater 1, *)
package final class RunSeries {
  package let strategy: any SearchStrategy
  package private(set) var count: Int = 0
  /// The run that ended last.
  package private(set) var last: RunSummary?
  /// Whether the strategy has run out of schedules.
  package private(set) var isFinished: Bool = false

  /// Whether the first run passed with no forced choice and no randomness.
  package private(set) var hasFIFOPassed: Bool = false
  package private(set) var hasDecided: Bool = false
  /// Whether another agent was ready at a point inside synchronous code.
  package private(set) var hadRivals: Bool = false
  /// Whether a scheduling point was left out, because too many steps were parked.
  package private(set) var hasSkippedYield: Bool = false
  package private(set) var hasDrawnRandomness: Bool = false

  private let settings: RunSettings
  private let purpose: Run.Purpose
  private let seed: UInt64
  /// `nil` if every run is to draw the same random numbers.
  private let shard: Shard?
  private var conditions: RunConditions

  package init(
    settings: RunSettings, strategy: any SearchStrategy, conditions: RunConditions,
    purpose: Run.Purpose, varyingIn shard: Shard?
  ) {
    self.settings = settings
    self.strategy = strategy
    self.conditions = conditions
    self.purpose = purpose
    self.shard = shard
    seed = conditions.seed
  }

  package var sharing: Sharing? { conditions.sharing }

  /// Returns whether there is another schedule to run.
  package func prepare() -> Bool {
    isFinished = !strategy.beginRun()
    return !isFinished
  }

  package func makeRun() -> Run {
    conditions.seed = Generator.value(at: shard?.place(ofRun: count) ?? 0, seed: seed)
    conditions.trail = conditions.sharing?.makeTrail(for: strategy.attention)
    let run: Run = Run(
      settings: settings, strategy: strategy, conditions: conditions, purpose: purpose)
    run.isCancellable = true
    return run
  }

  /// Returns whether the run passed.
  package func add(_ run: Run) -> Bool {
    let summary: RunSummary = run.summary
    strategy.endRun()
    (count, last) = (count + 1, summary)
    // Reducing needs to know what is older than a run, and the one that made a static cannot show it.
    if let trail: Trail = conditions.trail, !run.wasStuck {
      conditions.sharing?.learn(from: trail, of: run.attention)
    }
    guard run.journal.isClean else { return false }
    if count == 1 { hasFIFOPassed = summary.token == Token(choices: []) }
    if summary.decisionCount > 0 { hasDecided = true }
    if run.hadRivals { hadRivals = true }
    if run.parking.hasSkippedYield { hasSkippedYield = true }
    if run.usedConditions.hasRandomness { hasDrawnRandomness = true }
    return true
  }
}
