import CInterpose
import StillwaterDispatch

/// Sends a run's plain sleeps, and its readings of the standard clocks, to its timeline.
@available(Stillwater 1, *)
package enum SleepHooks {
  /// C can call an async function only in the form that it has as a stored property.
  private struct Entry {
    let function: @Sendable (Int64, Int64, Bool) async throws -> Void
  }

  /// Returns what is wrong, if it cannot.
  package static func install() -> String? {
    let (function, context) = unsafeBitCast(
      Entry(function: sleepInRun), to: (UnsafeRawPointer, UInt).self)
    // An instant of either clock is a `Duration` since the machine started.
    guard context == 0, MemoryLayout<ContinuousClock.Instant>.size == MemoryLayout<Duration>.size,
      MemoryLayout<SuspendingClock.Instant>.size == MemoryLayout<Duration>.size
    else { return "the standard clocks are not laid out as expected." }
    stillwater_install_sleep_hooks(
      StillwaterSleepHooks(
        sleep: function,
        continuousClock: unsafeBitCast(ContinuousClock.self as Any.Type, to: UnsafeRawPointer.self),
        suspendingClock: unsafeBitCast(SuspendingClock.self as Any.Type, to: UnsafeRawPointer.self),
        deadlineAt: { instant in
          let uptime = stillwater_epoch().uptime
          return max(instant.load(as: Duration.self).saturatedNanoseconds, uptime) - uptime
        },
        readClock: { run, instant in
          let now = stillwater_epoch().uptime + Run.at(run).scheduler.clock.now
          instant.storeBytes(of: .nanoseconds(now), as: Duration.self)
        }))
    return nil
  }
}
