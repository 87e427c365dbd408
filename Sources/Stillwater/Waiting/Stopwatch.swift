/// Measures virtual time if it is made inside a simulation, and real time if not.
@available(Stillwater 1, *)
struct Stopwatch: Sendable {
  private enum Start {
    case virtual(Run, Int64)
    case real(ContinuousClock.Instant)
  }

  private let start: Start

  init() {
    start = Run.current.map { (run: Run) in .virtual(run, run.elapsed) } ?? .real(.now)
  }

  var elapsed: Duration {
    switch start {
    case .virtual(let run, let instant): .nanoseconds(run.elapsed - instant)
    case .real(let instant): instant.duration(to: .now)
    }
  }
}
