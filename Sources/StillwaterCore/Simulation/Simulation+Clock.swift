import StillwaterDispatch

@available(Stillwater 1, *)
extension Simulation {
  /// A standard clock that runs on a simulation's timeline.
  public struct Clock: _Concurrency.Clock {
    /// A point in a run's virtual time.
    public struct Instant: InstantProtocol {
      /// The time from the start of the run.
      public let offset: Duration

      /// The instant that is `duration` later.
      public func advanced(by duration: Duration) -> Instant {
        let (sum, overflow) = offset.attoseconds.addingReportingOverflow(duration.attoseconds)
        return Instant(offset: overflow ? duration : Duration(attoseconds: sum))
      }

      /// The time from this instant to `other`.
      public func duration(to other: Instant) -> Duration {
        other.offset - offset
      }

      /// Whether `left` is earlier than `right`.
      public static func < (left: Instant, right: Instant) -> Bool {
        left.offset < right.offset
      }
    }

    let timeline: Timeline

    /// The current virtual time.
    public var now: Instant { Instant(offset: .nanoseconds(timeline.elapsed)) }

    /// One nanosecond.
    public var minimumResolution: Duration { .nanoseconds(1) }

    /// Suspends until `deadline` in virtual time, exactly: the tolerance is ignored.
    public func sleep(until deadline: Instant, tolerance: Duration? = nil) async throws {
      try Task.checkCancellation()
      guard timeline.allows("sim.clock", at: timeline.settings.location) else {
        throw CancellationError()
      }
      try await timeline.sleep(until: min(deadline.offset.saturatedNanoseconds, Timeline.endOfTime))
    }
  }
}
