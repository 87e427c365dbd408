/// Something that happens when the virtual clock reaches a deadline.
package protocol VirtualTimer: AnyObject {
  /// Whether the timer still counts: as a reason to move the clock, and as a leak.
  var isLive: Bool { get }

  /// Whether it is the test's own way to get to an instant, and so could never be late for real.
  var isExact: Bool { get }

  /// Acts on the deadline. With `inPlace`, nothing else could go first, so a timer that would have
  /// posted a step of its own may do that step's work at once.
  func fire(inPlace: Bool)

  /// Called in place of `fire` on a timer that is no longer live, or whose run has ended.
  func discard()
}

extension VirtualTimer {
  package var isExact: Bool { false }
  package func discard() {}
}

/// A timer for bookkeeping, which calls a closure and takes no step.
package final class Alarm: VirtualTimer {
  package let isExact: Bool
  private var action: (() -> Void)?

  package init(isExact: Bool = false, _ action: @escaping () -> Void) {
    (self.isExact, self.action) = (isExact, action)
  }

  package var isLive: Bool { action != nil }

  package func cancel() {
    action = nil
  }

  package func fire(inPlace: Bool) {
    action.take()?()
  }

  package func discard() {
    cancel()
  }
}
