import CInterpose
import Foundation

/// Tells a thread that a busy machine holds back from one that has had its time, or that waits.
struct ThreadGauge {
  private let thread: Int32
  private let start: Int64

  init(_ thread: Int32) {
    (self.thread, start) = (thread, stillwater_thread_time(thread))
  }

  /// Whether the thread wants a processor now, and has had one for less than `share` since this was made.
  func isStillOwed(_ share: Duration) -> Bool {
    guard .nanoseconds(stillwater_thread_time(thread) - start) < share else { return false }
    let status = try? String(contentsOfFile: "/proc/self/task/\(thread)/status", encoding: .utf8)
    return status?.contains("\nState:\tR") == true
  }
}
