import StillwaterSearch
import Testing

/// Calls on a register that can be read, written, or have one added to it.
private struct History {
  struct Call {
    let begin: Int
    var end: Int?
    let kind: Int
    var reply: Int

    func step(from state: Int) -> Int? {
      if kind == 0 { return end == nil || reply == state ? state : nil }
      return kind == 1 ? (state + 1) % 4 : reply
    }
  }

  let calls: [Call]

  init(count: Int, using generator: inout Generator) {
    let times = Array(0..<2 * count).shuffled(using: &generator)
    calls = (0..<count).map { index in
      let span = times[2 * index...2 * index + 1].sorted()
      return Call(
        begin: span[0], end: generator.next(below: 4) == 0 ? nil : span[1],
        kind: generator.next(below: 3), reply: generator.next(below: 3))
    }
  }

  func hasOrder(from state: Int = 0, among open: [Int]) -> Bool {
    open.allSatisfy { calls[$0].end == nil }
      || open.contains { next in
        guard open.allSatisfy({ calls[$0].end ?? .max > calls[next].begin }),
          let state = calls[next].step(from: state)
        else { return false }
        return hasOrder(from: state, among: open.filter { $0 != next })
      }
  }
}

@Test func theLinearizerAgreesWithBruteForce() {
  var (generator, explainedCount) = (Generator(seed: 1), 0)
  for _ in 0..<3_000 {
    let history = History(count: generator.next(below: 8), using: &generator)
    var linearizer = Linearizer(history.calls.map { .init(begin: $0.begin, end: $0.end) })
    let verdict = linearizer.search(limit: .max) { history.calls[$1].step(from: $0) }
    #expect(
      (verdict == .explained) == history.hasOrder(among: Array(history.calls.indices)), "\(history)"
    )
    if verdict == .explained { explainedCount += 1 }
  }
  #expect((1_000...2_700).contains(explainedCount))
}
