import CInterpose
import Foundation

/// Measures one thread's processor time, to tell whether it computes, waits, or is held back by a busy machine.
@available(Stillwater 1, *)
struct ThreadGauge {
  /// In nanoseconds. Handling a signal takes less than this.
  private static let leastProgress: Int64 = 50_000

  let thread: Int32
  /// The thread's processor time at the last reading.
  private var time: Int64

  init(_ thread: Int32) {
    (self.thread, time) = (thread, stillwater_thread_time(thread))
  }

  /// Whether the thread was gone at the last reading.
  var hasEnded: Bool { time == 0 }

  /// Takes a new reading, and tells whether the thread has worked since the last.
  mutating func hasComputed() -> Bool {
    let before = exchange(&time, with: stillwater_thread_time(thread))
    return time - before > Self.leastProgress
  }

  /// Whether the thread wants a processor now, and has had one for less than `share` since the last reading.
  func isStillOwed(_ share: Duration) -> Bool {
    guard .nanoseconds(stillwater_thread_time(thread) - time) < share else { return false }
    let status = try? String(contentsOfFile: "/proc/self/task/\(thread)/status", encoding: .utf8)
    return status?.contains("\nState:\tR") == true
  }
}
