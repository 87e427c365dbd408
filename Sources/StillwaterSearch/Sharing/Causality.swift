/// Which stretches of a run must come before which, as a graph.
///
/// Locks make no edges here, since another schedule could take them in the other order. A missing
/// edge only makes a search look where there is nothing, so a question that would take long is
/// answered with no. Vector clocks would be exact, but quadratic in the number of agents.
struct Causality {
  typealias Stretch = Int

  static let start: Stretch = 0
  private static let searchLimit: Int = 200

  /// A stretch's causes are older than it, and so have lower numbers.
  private var causes: [(Stretch, Stretch)] = [(start, start)]
  private var lastBarrier: Stretch = start
  private var lastAnswer: (earlier: Stretch, later: Stretch, precedes: Bool) = (start, start, true)

  mutating func newStretch(after first: Stretch, _ second: Stretch = start) -> Stretch {
    causes.append((first, second))
    return causes.count - 1
  }

  mutating func addBarrier() {
    lastBarrier = causes.count - 1
  }

  /// `later` must be a stretch that began after the last barrier.
  mutating func does(_ earlier: Stretch, precede later: Stretch) -> Bool {
    if earlier <= lastBarrier { return true }
    if (earlier, later) != (lastAnswer.earlier, lastAnswer.later) {
      lastAnswer = (earlier, later, hasPath(from: earlier, to: later))
    }
    return lastAnswer.precedes
  }

  private func hasPath(from earlier: Stretch, to later: Stretch) -> Bool {
    var pending: [Stretch] = [later]
    for _ in 0..<Self.searchLimit {
      guard let stretch: Stretch = pending.popLast() else { break }
      if stretch == earlier { return true }
      let (first, second) = causes[stretch]
      if first >= earlier && !pending.contains(first) { pending.append(first) }
      if second >= earlier && !pending.contains(second) { pending.append(second) }
      // Newest first, so that no stretch is looked at twice.
      pending.sort()
    }
    return false
  }
}
