import StillwaterRuntime

/// The processor time that a run's code seems to have used.
///
/// A step takes no virtual time, and the real figure would differ in each run. So this clock moves
/// only as it is read, which lets a loop that waits for it end.
@available(Stillwater 1, *)
final class ProcessorClock: Model {
  private static let nanosecondsPerReading: Int64 = 1_000

  private var nanoseconds: Int64 = 0

  init(run: RunHandle) {}

  func read() -> Int64 {
    nanoseconds += Self.nanosecondsPerReading
    return nanoseconds
  }
}
