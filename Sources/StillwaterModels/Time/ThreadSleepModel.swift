import StillwaterKernel
import StillwaterRuntime

/// `Thread.sleep`, `nanosleep` and their kin.
final class ThreadSleepModel: ModelBase, Model {
  /// Each sleeper's sleeps are rounded apart from the others', so the key is its number.
  private var roundings: [Int: SleepRounding] = [:]

  /// Parks the caller. Returns what to add to its next reading of a clock.
  func sleep(nanoseconds: Int64, calledFrom code: UInt) -> Int64 {
    guard let sleeper = run.caller else { return 0 }
    let (length, lead) =
      Toolchain.isInFoundation(code)
      ? SleepRounding.foundationSleep(asking: nanoseconds) : (nanoseconds, 0)
    let asked = VirtualClock.instant(length, after: run.now)
    let end = roundings[sleeper.number, default: SleepRounding()]
      .end(ofSleepUntil: asked, at: run.now)
    run.sleep(until: end < VirtualClock.endOfTime ? end : VirtualClock.never)
    return lead
  }
}
