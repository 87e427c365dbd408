/// Asks a strategy for one run's picks, and keeps the record that a token is made from.
package struct Chooser {
  private let strategy: any SearchStrategy
  // Tokens depend on how this is computed: a change needs a new token version.
  package private(set) var fingerprint: UInt64 = 0

  /// The picks so far that were not the default.
  package private(set) var choices: [Choice] = []
  package private(set) var decisionCount: Int = 0

  package init(strategy: any SearchStrategy) {
    self.strategy = strategy
  }

  /// Whether the strategy still expects decisions that the run has not come to.
  package var isUnfinished: Bool {
    strategy.expectsMoreDecisions
  }

  /// Returns the pick, or `nil` if the strategy says that the run has diverged.
  package mutating func pick(_ kind: Decision.Kind, count: Int, options: Options) -> Int? {
    let prime: UInt64 = 0x100_0000_01b3
    fingerprint = (fingerprint &+ UInt64(bitPattern: Int64(count))) &* prime
    let decision: Decision = Decision(
      kind: kind, count: count, options: options, position: decisionCount,
      fingerprint: fingerprint)
    guard let pick: Int = strategy.pick(decision) else { return nil }
    if pick != 0 {
      choices.append(Choice(position: decisionCount, pick: pick, check: decision.check(for: pick)))
    }
    fingerprint = (fingerprint &+ UInt64(bitPattern: Int64(decision.agent(at: pick)))) &* prime
    decisionCount += 1
    return pick
  }
}
