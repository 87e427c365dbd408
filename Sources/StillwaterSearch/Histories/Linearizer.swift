/// Looks for an order of recorded calls, one at a time, in which a model gives the replies that they got.
///
/// It is the search of Wing and Gong (1993), with Lowe's (2017) memory of where it has been.
package struct Linearizer {
  package struct Call {
    let begin: Int
    /// `nil` for a call that may have taken effect at any time since it began, or never.
    let end: Int?

    package init(begin: Int, end: Int?) {
      (self.begin, self.end) = (begin, end)
    }
  }

  package enum Verdict: Equatable {
    case explained
    /// With the longest order that it found, which cannot go on to the call `stuck`.
    case unexplained(order: [Int], stuck: Int)
    case tooLarge
  }

  private struct Frame {
    let state: Int
    /// Every sure call before this index of `sure` is in the order already.
    let firstOpen: Int
    /// The calls that may come next and have yet to be tried. The last is next.
    var candidates: [Int]
  }

  private let calls: [Call]
  /// The calls that ended, by their end, and the others by their beginning.
  private let sure: [Int]
  private let unsure: [Int]
  /// For each of `sure`, the earliest beginning from there on.
  private let earliestBegins: [Int]
  private var order: [Int] = []
  private var isTaken: [Bool]
  /// A hash of which sure calls are in the order.
  private var sureHash: UInt64 = 0
  private var takenUnsure: [Int] = []
  /// For each state and set of sure calls, the sets of unsure ones with which it has been there.
  private var visits: [UInt64: [[Int]]] = [:]

  package init(_ calls: [Call]) {
    self.calls = calls
    sure = calls.indices.filter { calls[$0].end != nil }.sorted {
      calls[$0].end ?? 0 < calls[$1].end ?? 0
    }
    unsure = calls.indices.filter { calls[$0].end == nil }.sorted {
      calls[$0].begin < calls[$1].begin
    }
    earliestBegins = sure.reversed().reduce(into: []) {
      $0.append(min($0.last ?? .max, calls[$1].begin))
    }.reversed()
    isTaken = calls.map { _ in false }
  }

  /// The model's states are numbers, and the first is zero. `step` gives the state after a call, or `nil` if the model's
  /// reply is not the call's. It is called at most `limit` times.
  package mutating func search(limit: Int, step: (_ state: Int, _ call: Int) -> Int?) -> Verdict {
    var (frames, work) = ([frame(in: 0, from: 0)], 0)
    var best: (order: [Int], firstOpen: Int) = ([], 0)
    while let top = frames.last {
      guard top.firstOpen < sure.count else { return .explained }
      guard let call = frames[frames.count - 1].candidates.popLast() else {
        // Only the way back copies the order, so a history that is explained never pays for that.
        if (top.firstOpen, order.count - takenUnsure.count) > (
          best.firstOpen, best.order.count { calls[$0].end != nil }
        ) {
          best = (order, top.firstOpen)
        }
        frames.removeLast()
        order.popLast().map { toggle($0) }
        continue
      }
      work += 1
      guard work <= limit else { return .tooLarge }
      guard let state = step(top.state, call) else { continue }
      toggle(call)
      guard isNew(state, spending: &work) else {
        toggle(call)
        continue
      }
      order.append(call)
      frames.append(frame(in: state, from: top.firstOpen))
    }
    return .unexplained(order: best.order, stuck: sure[best.firstOpen])
  }

  /// A call may come next if it began before the first open one ended. Those that surely happened are tried first.
  private func frame(in state: Int, from start: Int) -> Frame {
    let first = sure[start...].firstIndex { !isTaken[$0] } ?? sure.count
    guard first < sure.count, let deadline = calls[sure[first]].end else {
      return Frame(state: state, firstOpen: first, candidates: [])
    }
    let open = (first..<sure.count).prefix { earliestBegins[$0] < deadline }.map { sure[$0] }
    let possible = open + unsure.prefix { calls[$0].begin < deadline }.reversed()
    return Frame(
      state: state, firstOpen: first,
      candidates: possible.filter { !isTaken[$0] && calls[$0].begin < deadline }.reversed())
  }

  private mutating func toggle(_ call: Int) {
    isTaken[call].toggle()
    if calls[call].end != nil {
      sureHash ^= Generator.value(at: call + 1, seed: 0)
    } else if isTaken[call] {
      takenUnsure.append(call)
    } else {
      takenUnsure.removeLast()
    }
  }

  /// An unsure call can always be left out, so nothing comes of being in the same place with more of them used up.
  private mutating func isNew(_ state: Int, spending work: inout Int) -> Bool {
    let key = sureHash ^ Generator.value(at: -state - 1, seed: 0)
    let earlier = visits[key] ?? []
    work += earlier.count / 16
    guard !earlier.contains(where: { $0.allSatisfy { isTaken[$0] } }) else { return false }
    visits[key, default: []].append(takenUnsure)
    return true
  }
}
