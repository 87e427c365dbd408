/// Samples schedules at random, giving the runs to its pickers in turn.
///
/// It also does what they all need: it picks values, spreads cancellations over the run, and turns
/// to fair random picks when a run goes on for long, so that a spin loop ends.
package final class Sampler: SearchStrategy {
  private let pickers: [any StepPicker]
  private let startsWithFIFO: Bool
  private let seed: UInt64
  private let shard: Shard
  private var runIndex: Int = 0
  private var picker: (any StepPicker)?
  private var generator: Generator = Generator(seed: 0)
  private var stepDecisions: Int = 0
  private var fairAfter: Int = 0
  /// The most step decisions in a run that needed no fair tail.
  private var length: Int = 0
  private var cancellations: CancellationPlan = CancellationPlan()

  /// The name of the picker that has the current run, or `nil` for first in, first out.
  package var pickerName: String? {
    guard let picker else { return nil }
    return fairAfter == 0 ? RandomWalk().name : picker.name
  }

  package init(
    _ pickers: [any StepPicker], startsWithFIFO: Bool = false, seed: UInt64, shard: Shard = .whole
  ) {
    self.pickers = pickers
    self.startsWithFIFO = startsWithFIFO
    self.seed = seed
    self.shard = shard
  }

  /// First in, first out once, then every picker in turn: no one of them wins everywhere.
  package static func portfolio(seed: UInt64, shard: Shard = .whole) -> Sampler {
    let pickers: [any StepPicker] = [RandomWalk(), PCT(depth: 3), POS(), URW(), PileUp()]
    return Sampler(pickers, startsWithFIFO: true, seed: seed, shard: shard)
  }

  package func beginRun() -> Bool {
    let place: Int = shard.place(ofRun: runIndex)
    generator = Generator(seed: Generator.value(at: place, seed: Generator.mix(seed)))
    stepDecisions = 0
    // The first run is fair throughout, and shows how long an honest run is.
    fairAfter = runIndex == 0 ? 0 : 4 * length + 100
    picker = startsWithFIFO && place == 0 ? nil : pickers[runIndex % pickers.count]
    picker?.beginRun(seed: generator.next(), length: length)
    return true
  }

  package func pick(_ decision: Decision) -> Int? {
    switch decision.kind {
    case .step:
      stepDecisions += 1
      guard let picker else { return 0 }
      if stepDecisions > fairAfter { return generator.next(below: decision.count) }
      return picker.pick(from: decision.options)
    case .value:
      return picker == nil ? 0 : generator.next(below: decision.count)
    case .cancellation:
      let isDue: Bool = cancellations.isDue(for: decision.agent(at: 0), using: &generator)
      return isDue && picker != nil ? 1 : 0
    }
  }

  package func endRun() {
    if runIndex == 0 || stepDecisions <= fairAfter {
      length = max(length, stepDecisions)
    }
    cancellations.endRun()
    runIndex += 1
  }
}
