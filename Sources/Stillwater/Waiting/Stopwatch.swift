/// Measures virtual time if it is made inside a simulation, and real time if not.
@available(Stillwater 1, *)
struct Stopwatch: Sendable {
  private enum Start {
    case virtual(Timeline, Int64)
    case real(ContinuousClock.Instant)
  }

  private let start: Start

  init() {
    start =
      Timeline.current.map { (timeline: Timeline) in .virtual(timeline, timeline.elapsed) }
      ?? .real(.now)
  }

  var elapsed: Duration {
    switch start {
    case .virtual(let timeline, let instant): .nanoseconds(timeline.elapsed - instant)
    case .real(let instant): instant.duration(to: .now)
    }
  }
}
