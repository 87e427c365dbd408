import Foundation

/// Nags about an unread message, with a `Timer` on the run loop of the thread that starts it.
public final class Reminder {
  private let interval: TimeInterval
  private var timer: Timer?

  /// Makes a reminder that has not started.
  public init(every interval: TimeInterval) {
    self.interval = interval
  }

  /// Calls `nag` after each interval, until the message is read.
  public func start(nag: @escaping @Sendable () -> Void) {
    timer?.invalidate()
    timer = Timer.scheduledTimer(withTimeInterval: interval, repeats: true) { _ in nag() }
  }

  /// Stops the reminder.
  public func markRead() {
    timer?.invalidate()
    timer = nil
  }
}
