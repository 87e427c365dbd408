/// Runs the schedule of one token. With no choices, that is first in, first out.
package final class Replay: SearchStrategy {
  private let version: Token.Version
  private var remaining: ArraySlice<Choice>
  private var hasRun: Bool = false

  package init(_ token: Token = Token(choices: [])) {
    version = token.version
    remaining = token.choices[...]
  }

  package var expectsMoreDecisions: Bool { !remaining.isEmpty }

  /// A token does not carry what its search had learned, so its choices may be at any point.
  package var attention: Attention { remaining.isEmpty ? .none : .all }

  package func beginRun() -> Bool {
    !hasRun
  }

  package func pick(_ decision: Decision) -> Int? {
    guard let choice: Choice = remaining.first else { return 0 }
    if version == .one && decision.position != choice.position { return 0 }
    guard choice.pick < decision.count,
      decision.check(for: choice.pick, version: version) == choice.check
    else { return version == .one ? nil : 0 }
    remaining.removeFirst()
    return choice.pick
  }

  package func endRun() {
    hasRun = true
  }
}
