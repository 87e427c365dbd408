/// Partial order sampling (Yuan, Yang and Gu, 2018): each new step gets a random priority.
///
/// The paper also redraws the priorities of steps that race with the one picked. Swift's jobs are
/// opaque, so that is left out.
package final class POS: StepPicker {
  package let name: String = "POS"
  private var seed: UInt64 = 0

  package init() {}

  package func beginRun(seed: UInt64, length: Int) {
    self.seed = seed
  }

  package func pick(from options: Options) -> Int {
    options.indexOfHighest { Generator.score(at: $0.step, seed: seed) }
  }
}
