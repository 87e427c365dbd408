/// The rule of fairness: whatever goes first by default may do so only so often in a row.
///
/// A loop that polls is always ready. Without this it would keep out the very thing that it waits
/// for, be that another agent, real work or the clock.
package struct Streak {
  private let limit: Int
  private var length: Int = 0

  package init(limit: Int) {
    self.limit = limit
  }

  package var isAtLimit: Bool { length >= limit }

  package mutating func extend() {
    length += 1
  }

  package mutating func reset() {
    length = 0
  }

  /// Extends the streak. If that brings it to its limit, it starts again and this returns true.
  package mutating func mustGiveWay() -> Bool {
    extend()
    guard isAtLimit else { return false }
    reset()
    return true
  }
}
