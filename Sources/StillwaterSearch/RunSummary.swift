/// The schedule of a run that has ended, and enough to tell whether another run went the same way.
package struct RunSummary: Equatable, Sendable {
  package let token: Token
  package let stepCount: Int
  package let decisionCount: Int
  /// A hash of every decision, the default ones included.
  package let fingerprint: UInt64

  package init(of chooser: Chooser, conditions: Token.Conditions, stepCount: Int) {
    token = Token(chooser.version, choices: chooser.choices, conditions: conditions)
    self.stepCount = stepCount
    decisionCount = chooser.decisionCount
    fingerprint = chooser.fingerprint
  }
}
