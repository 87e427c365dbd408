import StillwaterKernel

/// Makes up for sleeps that were worked out in floating point and then rounded down.
///
/// A loop that sleeps until a `Date` can be left with less than a nanosecond, and so asks for none.
/// For real, the clock moves on by itself. Ours stands still, so the loop would never end.
@available(Stillwater 1, *)
struct SleepRounding {
  private var lastEnd: Int64 = -1
  private var emptySleeps: Streak?

  /// Foundation's `Thread.sleep` is such a loop, and we know its code. It truncates a `Double`, so it
  /// may ask for a nanosecond less than was meant. And after each sleep it reads the clock, in
  /// private, to see what remains. If that reading leads by a nanosecond, the loop ends with no time
  /// lost, and nobody else sees the clock move.
  static func foundationSleep(asking nanoseconds: Int64) -> (length: Int64, lead: Int64) {
    (nanoseconds % 1_000 == 999 ? nanoseconds + 1 : nanoseconds, nanoseconds == 0 ? 1 : 0)
  }

  /// The user's loop is unknown, so it gets its nanosecond only when it has shown that it is stuck:
  /// by a long streak of empty sleeps at the instant that a real one ended.
  mutating func end(ofSleepUntil deadline: Int64, in scheduler: Scheduler) -> Int64 {
    let now: Int64 = scheduler.clock.now
    let isStuck: Bool = deadline <= now && lastEnd == now && emptySleeps?.mustGiveWay() == true
    let end: Int64 = isStuck ? now + 1 : deadline
    if end > now { (lastEnd, emptySleeps) = (end, Streak(limit: scheduler.rules.emptySleepStreak)) }
    return end
  }
}
