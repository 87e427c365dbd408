/// Samples schedules at random, giving the runs to its methods in turn.
///
/// It also does what they all need: it picks values, spreads cancellations and drift over the run,
/// and turns to fair random picks when a run goes on for long, so that a spin loop ends.
package final class Sampler: SearchStrategy {
  /// Runs of one granularity. What they show about a run's length does not hold for the other.
  private final class Series {
    let methods: [any SamplingMethod]
    let attention: Attention
    var runCount: Int = 0
    /// The most decisions among agents in a run that needed no fair tail.
    var length: Int = 0
    var mostPoints: Int = 0
    var chances: ChancePlan = ChancePlan()

    init(_ methods: [any SamplingMethod], attention: Attention) {
      (self.methods, self.attention) = (methods, attention)
    }
  }

  /// A method is shown about this many of a run's points, by turns. An interruption costs a thread
  /// switch, and few bugs need many.
  private static let pointsShown: [Int] = [16, 4, 64]

  private let seed: UInt64
  private let shard: Shard
  private let main: Series
  /// The portfolio's runs that switch inside synchronous code, and those aimed at a conflict.
  private var extra: (fine: Series, aimed: Series, sharing: Sharing)?
  private var startsWithFIFO: Bool = false
  /// Only the portfolio has one. A strategy that a user has named keeps its paper's guarantee.
  private var window: Window?

  private var runIndex: Int = 0
  private var series: Series
  private var method: (any SamplingMethod)?
  private var generator: Generator = Generator(seed: 0)
  private var decisionCount: Int = 0
  private var pointCount: Int = 0
  private var fairAfter: Int = 0

  /// The name of the method that has the current run, or `nil` for first in, first out.
  package var methodName: String? {
    guard let method else { return nil }
    return fairAfter == 0 ? RandomWalk().name : method.name
  }

  package var attention: Attention { series.attention }

  package init(
    _ methods: [any SamplingMethod], attention: Attention = .none, seed: UInt64,
    shard: Shard = .whole
  ) {
    (self.seed, self.shard) = (seed, shard)
    main = Series(methods, attention: attention)
    series = main
  }

  /// First in, first out once, then every method in turn: no one of them wins everywhere.
  ///
  /// Most runs switch only at suspensions, so that the many points inside synchronous code do not
  /// hide a bug that needs none of them. Without `sharing`, all do.
  package static func portfolio(seed: UInt64, shard: Shard = .whole, sharing: Sharing?) -> Sampler {
    let methods: () -> [any SamplingMethod] = {
      [RandomWalk(), PCT(depth: 3), POS(), URW(), PileUp()]
    }
    let sampler = Sampler(methods(), seed: seed, shard: shard)
    (sampler.startsWithFIFO, sampler.window) = (true, Window())
    sampler.extra = sharing.map {
      (Series(methods(), attention: .shared), Series([Wedge($0)], attention: .shared), $0)
    }
    return sampler
  }

  package func beginRun() -> Bool {
    series = nextSeries()
    // The main series is the same whether or not the others come between its runs.
    let place = shard.place(ofRun: series === main ? main.runCount : runIndex)
    let seriesSeed = Generator.mix(series === main ? seed : ~seed)
    generator = Generator(seed: Generator.value(at: place, seed: seriesSeed))
    (decisionCount, pointCount) = (0, 0)
    // The first run is fair throughout, and shows how long an honest run is.
    fairAfter = 4 * max(series.length, main.length) + 100
    if series.runCount == 0 && !isAimed { fairAfter = 0 }
    let isFIFO = startsWithFIFO && place == 0
    method = isFIFO ? nil : series.methods[series.runCount % series.methods.count]
    method?.beginRun(seed: generator.next(), length: series.length)
    return true
  }

  package func pick(_ decision: Decision) -> Int {
    switch decision.kind {
    case .interruption where isAimed:
      return decisionCount > fairAfter ? 0 : askMethod(decision)
    case .interruption:
      pointCount += 1
      let expected = max(pointCount, series.mostPoints)
      let shown = Self.pointsShown[series.runCount % Self.pointsShown.count]
      return generator.next(below: expected) < shown ? pickAgent(decision) : 0
    case .step:
      return pickAgent(decision)
    case .value, .race, .priority:
      return method == nil ? 0 : generator.next(below: decision.count)
    case .cancellation, .drift:
      let agent: Int = decision.options.first?.agent ?? 0
      let isDue = series.chances.isDue(
        for: agent, recurs: decision.kind == .drift, using: &generator)
      return isDue && method != nil ? 1 : 0
    }
  }

  package func endRun() {
    if fairAfter == 0 || decisionCount <= fairAfter {
      series.length = max(series.length, decisionCount)
      series.mostPoints = max(series.mostPoints, pointCount)
    }
    series.chances.endRun()
    series.runCount += 1
    runIndex += 1
  }

  private var isAimed: Bool { series === extra?.aimed }

  private func nextSeries() -> Series {
    guard let (fine, aimed, sharing) = extra else { return main }
    if runIndex % 2 == 1 && sharing.hasUntriedSuspect { return aimed }
    // With nothing shared, the only points are those after signals, and their bugs are shallow.
    switch runIndex % (sharing.hasConflicts || runIndex < 100 ? 6 : 30) {
    case 2: return fine
    case 4 where sharing.hasConflicts: return aimed
    default: return main
    }
  }

  private func pickAgent(_ decision: Decision) -> Int {
    decisionCount += 1
    guard method != nil else { return 0 }
    return decisionCount > fairAfter ? generator.next(below: decision.count) : askMethod(decision)
  }

  private func askMethod(_ decision: Decision) -> Int {
    guard let method else { return 0 }
    return window?.pick(decision, with: method) ?? method.pick(decision)
  }
}
