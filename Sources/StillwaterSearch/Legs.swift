/// Cuts the runs of a search into legs, each of which is a small search that needs nothing from the others.
///
/// So any process can make any leg, and the first that fails is the same however many processes there are.
package struct Legs {
  /// A leg learns which points matter by itself, so it must not be short. Later ones are longer.
  private static let lengths: ClosedRange<Int> = 250...10_000

  private let runCount: Int
  private var nextRun: Int = 0
  /// The rest of each leg that was cut short, in order.
  private var unfinished: [Range<Int>] = []

  package init(runCount: Int) {
    self.runCount = runCount
  }

  /// The leg with the lowest runs that has not been taken.
  package var next: Range<Int>? {
    if let first = unfinished.first { return first }
    let length = min(max(nextRun / 8, Self.lengths.lowerBound), Self.lengths.upperBound)
    return nextRun < runCount ? nextRun..<nextRun + min(length, runCount - nextRun) : nil
  }

  package mutating func take() -> Range<Int>? {
    guard unfinished.isEmpty else { return unfinished.removeFirst() }
    guard let leg = next else { return nil }
    nextRun = leg.upperBound
    return leg
  }

  package mutating func giveBack(_ rest: Range<Int>) {
    unfinished.append(rest)
    unfinished.sort { $0.lowerBound < $1.lowerBound }
  }
}
