/// Picks any ready step with equal probability.
package final class RandomWalk: SamplingMethod {
  package let name: String = "random"
  private var generator: Generator = Generator(seed: 0)

  package init() {}

  package func beginRun(seed: UInt64, length: Int) {
    generator = Generator(seed: seed)
  }

  package func pick(_ decision: Decision) -> Int {
    generator.next(below: decision.count)
  }
}
