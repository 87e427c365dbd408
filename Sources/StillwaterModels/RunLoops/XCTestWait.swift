import CInterpose
import Foundation
import StillwaterKernel
import StillwaterRuntime

/// One of XCTest's waits, as its run loop sees it.
///
/// XCTest runs the loop for a tenth of a second at a time, which over virtual hours is slow, and
/// hides a deadlock. But it first posts a watchdog, a quarter of a second after its timeout, and
/// cancels that at the end. So the loop knows the timeout, and can sleep through to it.
final class XCTestWait {
  private static let watchdogDelay: Int64 = 250_000_000
  /// XCTest waits this long for an async test, and would then pass it in silence.
  private static let endlessTimeout: Int64 = 30 * 86_400 * 1_000_000_000

  let deadline: Int64
  /// How many runs of the loop were in progress when the wait began.
  var depth: Int = 0
  /// Whether XCTest has stopped the loop since it last looked at its expectations.
  var isStopped: Bool = false
  private let watchdog: UnsafeMutableRawPointer

  init(watchdog: UnsafeMutableRawPointer, dueAt instant: Int64, in run: RunHandle) {
    self.watchdog = stillwater_block_copy(watchdog)
    let now = run.now
    let seconds = Double(instant - Self.watchdogDelay - now) / 1e9
    let end = VirtualClock.instant(seconds: seconds, after: now)
    deadline = end - now >= Self.endlessTimeout ? VirtualClock.never : end
  }

  deinit {
    stillwater_block_release(watchdog)
  }

  var hasEnded: Bool { stillwater_work_item_is_cancelled(watchdog) }

  static func isWaiterQueue(labelled label: UnsafePointer<CChar>) -> Bool {
    strcmp(label, "org.swift.XCTest.XCTWaiter") == 0
  }
}
