import StillwaterKernel

/// Makes up for sleeps that were worked out in floating point and then rounded down.
///
/// A loop that sleeps until a `Date` can be left with less than a nanosecond, and so asks for none.
/// For real, the clock moves on by itself. Ours stands still, so the loop would never end.
@available(Stillwater 1, *)
package struct SleepRounding {
  /// How many sleeps of no length may follow a real one, before the next takes a nanosecond.
  package static let emptyStreak: Int = 100

  private var lastEnd: Int64 = -1
  private var emptySleeps: Streak?

  package init() {}

  /// Foundation's `Thread.sleep` is such a loop, and we know its code. It truncates a `Double`, so it
  /// may ask for a nanosecond less than was meant. And after each sleep it reads the clock, in
  /// private, to see what remains. If that reading leads by a nanosecond, the loop ends with no time
  /// lost, and nobody else sees the clock move.
  package static func foundationSleep(asking nanoseconds: Int64) -> (length: Int64, lead: Int64) {
    (nanoseconds % 1_000 == 999 ? nanoseconds + 1 : nanoseconds, nanoseconds == 0 ? 1 : 0)
  }

  /// The user's loop is unknown, so it gets its nanosecond only when it has shown that it is stuck:
  /// by a long streak of empty sleeps at the instant that a real one ended.
  package mutating func end(ofSleepUntil deadline: Int64, at now: Int64) -> Int64 {
    let isStuck = deadline <= now && lastEnd == now && emptySleeps?.mustGiveWay() == true
    let end = isStuck ? now + 1 : deadline
    if end > now { (lastEnd, emptySleeps) = (end, Streak(limit: Self.emptyStreak)) }
    return end
  }
}
