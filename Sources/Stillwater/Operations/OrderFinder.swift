/// Looks for an order of a run's calls, one at a time, that gives the same results and keeps what finished before what.
///
/// A call that waits for another stays under way, and ends in the turn of the call that lets it go on.
@available(Stillwater 1, *)
final class OrderFinder {
  /// The calls that ended in one call's turn, by their position in the order. It is `nil` if that turn failed its run.
  typealias Turn = [Int: CallResult]?
  /// Makes some calls one at a time, on a fresh subject.
  typealias Trial = (_ kinds: [Int]) async -> [Performance.Call]

  /// Why one order does not explain the calls.
  struct Mismatch {
    /// Indices of the calls, as far as the order got.
    let order: [Int]
    let call: Int
    /// What that call gives in this order, or `nil` if it does not return.
    let result: CallResult?
  }

  private static let cacheLimit: Int = 50_000

  /// By the calls up to and including the one whose turn it is.
  private var turns: [[Int]: Turn] = [:]
  private var calls: [Performance.Call] = []
  private var mismatches: [Mismatch] = []

  /// Returns nothing if some order explains the calls, and otherwise the orders that got furthest.
  func mismatches(in calls: [Performance.Call], trying trial: Trial) async -> [Mismatch] {
    if turns.count > Self.cacheLimit { turns = [:] }
    (self.calls, mismatches) = (calls, [])
    // The order in which they ended is the likeliest.
    let open = calls.indices.sorted {
      calls[$0].outcome?.end ?? .max < calls[$1].outcome?.end ?? .max
    }
    guard await !explains(after: [], ended: [], open: open, trial) else { return [] }
    let furthest = mismatches.map(\.order.count).max()
    return mismatches.filter { $0.order.count == furthest }
  }

  /// What each call of an order that has been tried gave.
  func results(of kinds: [Int]) -> [CallResult?] {
    let ended = kinds.indices.reduce(into: [Int: CallResult]()) { ended, last in
      ended.merge(turns[Array(kinds[...last])].flatMap(\.self) ?? [:]) { first, _ in first }
    }
    return kinds.indices.map { ended[$0] }
  }

  private func explains(after order: [Int], ended: [Int], open: [Int], _ trial: Trial) async -> Bool
  {
    let waiting = order.filter { !ended.contains($0) && calls[$0].outcome != nil }
    if open.isEmpty && waiting.isEmpty { return true }
    let deadline = (open + waiting).compactMap { calls[$0].outcome?.end }.min() ?? .max
    for next in open where calls[next].begin < deadline {
      let (longer, rest) = (order + [next], open.filter { $0 != next })
      let kinds = longer.map { calls[$0].kind }
      if turns[kinds] == nil { await learn(kinds + rest.map { calls[$0].kind }, trial) }
      guard let turn = turns[kinds].flatMap(\.self) else {
        mismatches.append(Mismatch(order: longer, call: next, result: nil))
        continue
      }
      if let wrong = turn.keys.sorted().first(where: {
        turn[$0] != calls[longer[$0]].outcome?.result
      }) {
        mismatches.append(Mismatch(order: longer, call: longer[wrong], result: turn[wrong]))
      } else if await explains(
        after: longer, ended: ended + turn.keys.map { longer[$0] }, open: rest, trial)
      {
        return true
      }
    }
    if let stuck = waiting.first {
      mismatches.append(Mismatch(order: order, call: stuck, result: nil))
    }
    return false
  }

  private func learn(_ kinds: [Int], _ trial: Trial) async {
    let made = await trial(kinds)
    for last in kinds.indices {
      var turn: Turn = last < made.count ? [:] : nil
      let span =
        turn == nil ? 0..<0 : made[last].begin..<(made.dropFirst(last + 1).first?.begin ?? .max)
      for (position, call) in made.enumerated() {
        if let (result, end) = call.outcome, span.contains(end) { turn?[position] = result }
      }
      turns[Array(kinds[...last])] = turns[Array(kinds[...last])] ?? .some(turn)
    }
  }
}
