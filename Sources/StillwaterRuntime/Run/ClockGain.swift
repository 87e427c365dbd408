/// How far a run's clocks have got ahead of its timeline, a microsecond for each reading.
///
/// For real, time passes between any two readings, and a sleep always takes longer than it asked for. A test that was
/// never written for a simulation may count on both.
final class ClockGain {
  /// The clocks' functions add to this without calling a hook.
  let nanoseconds: UnsafeMutablePointer<Int64> = .allocate(capacity: 1)

  init() { nanoseconds.initialize(to: 0) }

  deinit { nanoseconds.deallocate() }
}
