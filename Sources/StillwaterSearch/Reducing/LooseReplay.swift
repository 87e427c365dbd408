/// Makes each of a run's choices wherever it applies again, and leaves out those that do not.
///
/// The reducer tries a part of a schedule with this. Dropping a choice shifts every later step against
/// the unrelated work around it, so a choice among steps is not tied to one decision. It says that an
/// operation went ahead of some others, and applies as soon as any of those is about to go before it.
package final class LooseReplay: SearchStrategy {
  package let attention: Attention = .all

  private let waits: Waits
  /// The choices among steps, by the operation that was picked.
  private var overtakings: [StableID: Choice] = [:]
  /// All the others by their decision, latest first.
  private var answers: [StableID: [Choice]] = [:]

  /// `waits` are those of the run that made the choices.
  package init(_ choices: [Choice], waits: Waits) {
    self.waits = waits
    for choice: Choice in choices.reversed() {
      if let operation: StableID = choice.operation {
        overtakings[operation] = choice
      } else {
        answers[choice.question, default: []].append(choice)
      }
    }
  }

  package func beginRun() -> Bool { true }

  package func pick(_ decision: Decision) -> Int? {
    if decision.kind == .step { return pickOvertaker(among: decision.options) }
    guard let choice: Choice = answers[decision.question]?.popLast() else { return 0 }
    guard decision.isAmongAgents else { return min(choice.pick, decision.count - 1) }
    // Whoever goes next, the agent that is interrupted goes behind all that are ready.
    return decision.options.firstIndex { $0.id == choice.agent } ?? 1
  }

  package func endRun() {}

  private func pickOvertaker(among options: Options) -> Int {
    guard !overtakings.isEmpty, var wait: Range<Int> = waits[options[0].moment] else { return 0 }
    var pick: Int = 0
    for index: Int in options.indices.dropFirst() where !wait.isEmpty {
      guard let position: Int = overtakings[options[index].moment]?.position,
        wait.contains(position)
      else { continue }
      // Of several, the one that went first goes first again.
      (pick, wait) = (index, wait.lowerBound..<position)
    }
    overtakings[options[pick].moment] = nil
    return pick
  }
}
