/// For each operation of a run, the decisions at which it was on offer and was passed over.
package typealias Waits = [StableID: Range<Int>]

/// Lets another strategy pick, and records the `Waits` of its run.
package final class WaitRecorder: SearchStrategy {
  package private(set) var waits: Waits = [:]
  private let strategy: any SearchStrategy

  package init(_ strategy: any SearchStrategy) {
    self.strategy = strategy
  }

  package var attention: Attention { strategy.attention }

  package func beginRun() -> Bool { strategy.beginRun() }

  package func pick(_ decision: Decision) -> Int? {
    guard let pick: Int = strategy.pick(decision) else { return nil }
    guard decision.isAmongAgents else { return pick }
    // The agent that is at a point is not waiting.
    let isAtPoint: Bool = decision.kind == .interruption
    let waiting: Slice<Options> = decision.options.dropFirst(isAtPoint ? 1 : 0)
    // What is new is at one end or the other.
    for option: Option in waiting.reversed() {
      guard begin(option, at: decision.position) else { break }
    }
    for option: Option in waiting {
      guard begin(option, at: decision.position) else { break }
    }
    let picked: StableID = decision.options[pick].moment
    if waiting.indices.contains(pick), let start: Int = waits[picked]?.lowerBound {
      waits[picked] = start..<decision.position
    }
    return pick
  }

  package func endRun() {
    strategy.endRun()
  }

  /// Returns whether the option is new.
  private func begin(_ option: Option, at position: Int) -> Bool {
    guard waits[option.moment] == nil else { return false }
    waits[option.moment] = position..<Int.max
    return true
  }
}
