import Foundation

/// Measures the processor time of the whole process, which a busy machine does not stretch. With interposition, use
/// it only where capture is paused.
package struct ProcessorStopwatch: Sendable {
  private let start: Int64 = Self.now

  package init() {}

  package var nanoseconds: Int64 { Self.now - start }

  private static var now: Int64 {
    var time = timespec()
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time)
    return Int64(time.tv_sec) * 1_000_000_000 + Int64(time.tv_nsec)
  }
}
