import StillwaterSearch

/// The runs of one strategy: makes each in turn, and keeps count of what they have shown.
@available(Stillwater 1, *)
package final class RunSeries {
  package let strategy: any SearchStrategy
  package private(set) var count: Int = 0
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
  /// Two deadlines that nearly met, in a search with no drift.
  package private(set) var nearMiss: (earlier: Int64, later: Int64)?
  /// Only the runs of a recipe have one.
  package private(set) var feedback: Feedback?

  private let settings: RunSettings
  private let purpose: RunPurpose
  private let seed: UInt64
  private var conditions: RunConditions
  private var recipe: SearchRecipe?

  package init(
    _ strategy: any SearchStrategy, settings: RunSettings, conditions: RunConditions,
    purpose: RunPurpose = .search
  ) {
    (self.strategy, self.settings, self.purpose) = (strategy, settings, purpose)
    (self.conditions, seed) = (conditions, conditions.seed)
    (self.conditions.isCancellable, self.conditions.seedOfSearch) = (true, conditions.seed)
  }

  package convenience init(_ recipe: SearchRecipe, settings: RunSettings, uuidSeed: UInt64? = nil) {
    var conditions = RunConditions()
    (conditions.seed, conditions.uuidSeed, conditions.drift) = (recipe.seed, uuidSeed, recipe.drift)
    conditions.isPatient = !recipe.isInsideSteps
    if recipe.isInsideSteps || (recipe.isExhaustive && Capture.seesInsideSteps) {
      conditions.sharing = Sharing(
        watchesEveryRun: recipe.isExhaustive, offersPoints: recipe.isInsideSteps)
      if MemoryShadow.isAvailable { conditions.sites = MemoryShadow.Sites() }
      if recipe.isExhaustive && Visibility.hidesSharing { conditions.sharing?.blindSpots = .build }
    }
    let feedback = Feedback()
    self.init(
      recipe.makeStrategy(sharing: conditions.sharing, feedback: feedback), settings: settings,
      conditions: conditions)
    (self.recipe, self.feedback) = (recipe, feedback)
  }

  package var sharing: Sharing? { conditions.sharing }
  /// Whether another run could go differently from those so far.
  package var hadAlternatives: Bool {
    hasDecided || hasDrawnRandomness || (recipe?.isInsideSteps != false && hadRivals)
  }

  /// Returns whether there is another schedule to run.
  package func prepare() -> Bool {
    isFinished = !strategy.beginRun()
    return !isFinished
  }

  package func makeRun() -> Execution {
    var place = 0
    if let recipe {
      conditions.origin = .run(count + 1, of: recipe)
      // An exhaustive search needs every run to draw the same random numbers.
      if !recipe.isExhaustive { place = recipe.shard.place(ofRun: count) }
    }
    (conditions.seed, conditions.place) = (Generator.value(at: place, seed: seed), place)
    conditions.trail = conditions.sharing?.makeTrail()
    conditions.log = feedback?.makeLog()
    return Execution(
      settings: settings, strategy: strategy, conditions: conditions, purpose: purpose)
  }

  /// Learns from a run that has ended.
  package func add(_ execution: Execution) {
    let (run, summary) = (execution.run, execution.summary)
    count += 1
    noteBlindSpots()
    noteOrdering(of: summary)
    strategy.endRun()
    // Reducing needs to know what is older than a run, and the one that made a static cannot show it.
    if let trail = conditions.trail, let sharing, !execution.wasStuck {
      let pointCount = sharing.pointCount
      sharing.learn(
        from: trail, newSiteCount: conditions.sites?.adoptNewOnes() ?? 0,
        isWhole: run.points.shadow?.isFull != true)
      if sharing.pointCount != pointCount { feedback?.recountOrderings() }
    }
    guard execution.hasPassed else { return }
    if count == 1 { hasFIFOPassed = summary.constraints.isEmpty && summary.conditions == .init() }
    if summary.decisionCount > 0 { hasDecided = true }
    if run.points.hadRivals { hadRivals = true }
    if run.parking.hasSkippedYield { hasSkippedYield = true }
    if summary.conditions.hasRandomness { hasDrawnRandomness = true }
    if conditions.drift == 0 { nearMiss = nearMiss ?? run.scheduler.clock.nearMiss }
  }

  private func noteBlindSpots() {
    guard let sharing, conditions.trail != nil else { return }
    if settings.hasRealEffects { sharing.blindSpots.insert(.realWorld) }
    if !Visibility.caveats.isEmpty { sharing.blindSpots.insert(.build) }
  }

  private func noteOrdering(of summary: RunSummary) {
    // Where sharing cannot be seen, any other order of steps may be a different run.
    let seesAll = sharing?.offersPoints == true && sharing?.blindSpots.isEmpty == true
    let randomness = StableID(bits: summary.conditions.randomSeed ?? 0)
    let distinction = randomness.followed(by: seesAll ? .root : summary.course)
    feedback?.learn(
      from: Feedback.Run(
        constraints: summary.constraints, work: summary.work, distinction: distinction))
    if feedback?.hasNewFeature == true { sharing?.watchClosely() }
  }
}
