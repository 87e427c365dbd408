import StillwaterRuntime

/// Lets time pass for code that spins on a run loop which returns at once, as it would for real.
final class EmptyPolls {
  private static let longestPause: Int64 = 1_000_000

  private var count: Int = 0
  /// When the last poll ended. A poll at any other time is no part of the same spin.
  private var lastEnd: Int64 = 0

  func pause(in run: RunHandle) {
    count = run.now == lastEnd ? count + 1 : 1
    let excess = count - SleepRounding.emptyStreak
    if excess > 0 {
      run.sleep(until: run.now + min(1_000 << min(excess - 1, 10), Self.longestPause))
    } else {
      run.yield()
    }
    lastEnd = run.now
  }
}
