/// A limit on a wait for real work, which does not count the time that the work waits for a thread.
@available(Stillwater 1, *)
struct PoolPatience {
  private static let longestWaitForPool: Duration = .seconds(60)

  private let limit: Duration
  private let probe: PoolProbe = PoolProbe()
  private let start: ContinuousClock.Instant = .now
  private var lastHeldUp: ContinuousClock.Instant = .now
  /// Work goes to the back of the pool's line at each `await`, so it may need to get through that line several times.
  private var probesLeft: Int = 4

  /// Call it with capture paused, after the work has been enqueued.
  init(_ limit: Duration) {
    self.limit = limit
    probe.send()
  }

  mutating func hasRunOut() -> Bool {
    if !probe.isPoolBusy && probesLeft > 0 {
      probesLeft -= 1
      probe.send()
    }
    if probe.isPoolBusy && .now < start + Self.longestWaitForPool { lastHeldUp = .now }
    return .now > lastHeldUp + limit
  }
}
