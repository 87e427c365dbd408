/// Samples schedules at random, with one tactic for each run.
///
/// It also does what they all need: it thins out the points, has `Chances` answer the other decisions, and
/// turns to fair random picks when a run goes on for long, so that a spin loop ends.
package final class Sampler: SearchStrategy {
  /// What the runs of one reach have shown about a run's length. It does not hold for the others.
  private struct Extent {
    var runCount: Int = 0
    /// The most decisions among agents in a run that needed no fair tail.
    var length: Int = 0
    var mostPoints: Int = 0
  }

  /// A method is shown about this many of a run's points, by turns. An interruption costs a thread
  /// switch, and few bugs need many.
  private static let pointsShown: [Int] = [16, 4, 64]

  package let attention: Attention

  private let seed: UInt64
  private let shard: Shard
  private let feedback: Feedback?
  private let startsWithFIFO: Bool
  private var portfolio: Portfolio
  /// Only the portfolio has one. A strategy that a user has named keeps its paper's guarantee.
  private var window: Window?
  private var extents: [Extent] = Tactic.Reach.allCases.map { _ in Extent() }
  private var chances: Chances = Chances()

  private var runIndex: Int = 0
  /// `nil` for first in, first out.
  private var method: (any SamplingMethod)?
  private var reach: Tactic.Reach = .steps
  /// The schedule that the run follows at first, and how far.
  private var lead: (replay: Replay, progress: Int)?
  private var generator: Generator = Generator(seed: 0)
  private var decisionCount: Int = 0
  private var pointCount: Int = 0
  private var fairAfter: Int = 0

  /// The name of the method that has the current run, or `nil` for first in, first out.
  package var methodName: String? {
    guard let method else { return nil }
    return fairAfter == 0 ? RandomWalk().name : method.name
  }

  package init(
    _ method: any SamplingMethod, attention: Attention = .none, seed: UInt64, shard: Shard = .whole,
    feedback: Feedback? = nil
  ) {
    (self.attention, self.seed, self.shard) = (attention, seed, shard)
    portfolio = Portfolio(only: Tactic(method: method, reach: .somePoints))
    (self.feedback, startsWithFIFO) = (feedback, false)
  }

  /// The default search: first in, first out once, and then the whole `Portfolio`.
  package init(seed: UInt64, shard: Shard = .whole, sharing: Sharing?, feedback: Feedback?) {
    (self.seed, self.shard, self.feedback) = (seed, shard, feedback)
    (attention, startsWithFIFO, window) = (sharing == nil ? .none : .shared, true, Window())
    portfolio = Portfolio(sharing: sharing, feedback: feedback)
  }

  package func beginRun() -> Bool {
    let place = shard.place(ofRun: runIndex)
    generator = Generator(seed: Generator.value(at: place, seed: Generator.mix(seed)))
    (decisionCount, pointCount, lead) = (0, 0, nil)
    let tactic = startsWithFIFO && place == 0 ? nil : portfolio.next(using: &generator)
    (method, reach) = (tactic?.method, tactic?.reach ?? .steps)
    let length = max(extents[reach.rawValue].length, extents[Tactic.Reach.steps.rawValue].length)
    // The first run is fair throughout, and shows how long an honest run is.
    fairAfter = runIndex == 0 ? 0 : 4 * max(length, feedback?.firstLength ?? 0) + 100
    method?.beginRun(seed: generator.next(), length: length)
    chances.beginRun(using: &generator)
    if tactic?.followsFind == true, let finds = feedback?.finds {
      // The newest have been followed the least.
      let find = finds[max(generator.next(below: finds.count), generator.next(below: finds.count))]
      lead = (Replay(find.constraints), generator.next(below: find.length + 1))
    }
    return true
  }

  package func pick(_ decision: Decision) -> Int {
    if let lead, feedback?.log?.progress ?? .max < lead.progress {
      return lead.replay.pick(decision)
    }
    if let suggestion = decision.suggestion { return suggestion }
    switch (decision.kind, reach) {
    case (.step, _): return pickAgent(decision)
    case (.interruption, .steps): return 0
    case (.interruption, .allPoints): return decisionCount > fairAfter ? 0 : askMethod(decision)
    case (.interruption, .somePoints):
      pointCount += 1
      let extent = extents[reach.rawValue]
      let shown = Self.pointsShown[extent.runCount % Self.pointsShown.count]
      let isShown = generator.next(below: max(pointCount, extent.mostPoints)) < shown
      return isShown ? pickAgent(decision) : 0
    default:
      let pick = chances.pick(decision, using: &generator)
      return method == nil ? 0 : pick
    }
  }

  package func endRun() {
    var extent = extents[reach.rawValue]
    if fairAfter == 0 || decisionCount <= fairAfter {
      extent.length = max(extent.length, decisionCount)
      extent.mostPoints = max(extent.mostPoints, pointCount)
    }
    extent.runCount += 1
    extents[reach.rawValue] = extent
    chances.endRun()
    if method != nil { portfolio.noteResult() }
    runIndex += 1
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
