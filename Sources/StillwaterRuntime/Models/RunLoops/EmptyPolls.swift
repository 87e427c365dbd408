#if os(Linux)
  import StillwaterKernel

  /// Lets time pass for code that spins on a run loop which returns at once, as it would for real.
  @available(Stillwater 1, *)
  final class EmptyPolls {
    private static let longestPause: Int64 = 1_000_000

    private var count: Int = 0
    /// When the last poll ended. A poll at any other time is no part of the same spin.
    private var lastEnd: Int64 = 0

    func pause(in run: Run) {
      let clock: VirtualClock = run.scheduler.clock
      count = clock.now == lastEnd ? count + 1 : 1
      let excess: Int = count - run.scheduler.rules.emptySleepStreak
      if excess > 0 {
        run.parking.sleep(until: clock.now + min(1_000 << min(excess - 1, 10), Self.longestPause))
      } else {
        run.parking.yield()
      }
      lastEnd = clock.now
    }
  }
#endif
