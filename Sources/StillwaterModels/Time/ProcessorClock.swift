import StillwaterRuntime

/// The processor time that a run's code seems to have used.
///
/// A step takes no virtual time, and the real figure would differ in each run. So this clock moves
/// only as it is read, which lets a loop that waits for it end.
final class ProcessorClock: ModelBase, Model {
  private static let nanosecondsPerReading: Int64 = 1_000

  private var nanoseconds: Int64 = 0

  func read() -> Int64 {
    nanoseconds += Self.nanosecondsPerReading
    return nanoseconds
  }
}
