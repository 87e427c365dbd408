/// Asks a strategy for one run's picks, and keeps the record that a token is made from.
package struct Chooser {
  package let version: Token.Version
  private let strategy: any SearchStrategy
  // Tokens depend on how this is computed: a change needs a new token version.
  package private(set) var fingerprint: UInt64 = 0

  /// The picks so far that were not the default.
  package private(set) var choices: [Choice] = []
  package private(set) var decisionCount: Int = 0

  package init(strategy: any SearchStrategy, version: Token.Version) {
    self.strategy = strategy
    self.version = version
  }

  /// Whether the strategy still expects decisions that the run has not come to.
  package var isUnfinished: Bool {
    strategy.expectsMoreDecisions
  }

  /// Returns the pick, or `nil` if the strategy says that the run has diverged.
  package mutating func pick(_ decision: inout Decision) -> Int? {
    let prime: UInt64 = 0x100_0000_01b3
    fingerprint = (fingerprint &+ UInt64(decision.count)) &* prime
    (decision.position, decision.fingerprint) = (decisionCount, fingerprint)
    guard let pick: Int = strategy.pick(decision) else { return nil }
    let option: Option? = decision.option(at: pick)
    if pick != 0 {
      var choice: Choice = Choice(
        position: decisionCount, pick: pick, check: decision.check(for: pick, version: version))
      (choice.question, choice.agent) = (decision.question, option?.id)
      if decision.kind == .step { choice.operation = option?.moment }
      choice.pointKey = decision.point?.key
      choices.append(choice)
    }
    fingerprint = (fingerprint &+ UInt64(option?.agent ?? 0)) &* prime
    decisionCount += 1
    return pick
  }
}
