/// The pauses between looks in real time: short at first, and never long.
@available(Stillwater 1, *)
struct Backoff {
  private static let longestPause: Duration = .milliseconds(10)

  private let stopwatch: Stopwatch = Stopwatch()
  private let timeout: Duration
  private var pause: Duration = .microseconds(250)

  init(timeout: Duration) {
    self.timeout = timeout
  }

  /// Whether a look that begins now is the last.
  var isTimeUp: Bool {
    stopwatch.elapsed >= timeout
  }

  mutating func nextPause() -> Duration {
    pause = min(pause * 2, Self.longestPause)
    return min(pause, timeout - stopwatch.elapsed)
  }
}
