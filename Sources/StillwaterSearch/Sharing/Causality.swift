/// Which spans of a run must come before which, as a graph.
///
/// Locks make no edges here, since another schedule could take them in the other order. A missing
/// edge only makes a search look where there is nothing, so a question that would take long is
/// answered with no. Vector clocks would be exact, but quadratic in the number of agents.
struct Causality {
  typealias Span = Int

  static let start: Span = 0
  private static let searchLimit: Int = 200

  /// A span's causes are older than it, and so have lower numbers.
  private var causes: [(Span, Span)] = [(start, start)]
  private var lastBarrier: Span = start
  private var lastAnswer: (earlier: Span, later: Span, precedes: Bool) = (start, start, true)
  /// The spans that a question has yet to look at. The newest is last and goes first, so that none comes twice.
  private var pending: [Span] = []

  mutating func newSpan(after first: Span, _ second: Span = start) -> Span {
    causes.append((first, second))
    return causes.count - 1
  }

  mutating func addBarrier() {
    lastBarrier = causes.count - 1
  }

  /// `later` must be a span that began after the last barrier.
  mutating func does(_ earlier: Span, precede later: Span) -> Bool {
    if earlier <= lastBarrier { return true }
    if (earlier, later) != (lastAnswer.earlier, lastAnswer.later) {
      lastAnswer = (earlier, later, hasPath(from: earlier, to: later))
    }
    return lastAnswer.precedes
  }

  private mutating func hasPath(from earlier: Span, to later: Span) -> Bool {
    pending.removeAll(keepingCapacity: true)
    pending.append(later)
    for _ in 0..<Self.searchLimit {
      guard let span = pending.popLast() else { break }
      if span == earlier { return true }
      let (first, second) = causes[span]
      if first >= earlier { addPending(first) }
      if second >= earlier { addPending(second) }
    }
    return false
  }

  private mutating func addPending(_ span: Span) {
    let place = pending.lastIndex { $0 <= span }
    if place.map({ pending[$0] }) != span { pending.insert(span, at: (place ?? -1) + 1) }
  }
}
