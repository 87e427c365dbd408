/// A limit on how many may do something at once, with a line for the rest. Use it only on the pool's queue.
final class Seats {
  /// Those of a lower rank go first.
  enum Rank: Int, CaseIterable {
    case test
    /// One of many cases that have no time limit, which must not keep a test with one waiting.
    case patientTest
    /// One more worker for a search that has one already.
    case helper
  }

  private var freeCount: Int
  private var lines: [ArraySlice<() -> Void>] = Rank.allCases.map { _ in [] }

  init(count: Int) {
    freeCount = count
  }

  var hasWaitingTest: Bool { lines.prefix(Rank.helper.rawValue).contains { !$0.isEmpty } }

  /// Calls `sit` when it has a seat, which it must give back with `leave`.
  func take(as rank: Rank, _ sit: @escaping () -> Void) {
    guard freeCount > 0 else { return lines[rank.rawValue].append(sit) }
    freeCount -= 1
    sit()
  }

  func leave() {
    guard let rank = lines.firstIndex(where: { !$0.isEmpty }) else {
      freeCount += 1
      return
    }
    lines[rank].removeFirst()()
  }
}
