import StillwaterKernel

/// `Thread.sleep`, `nanosleep` and their kin.
@available(Stillwater 1, *)
final class ThreadSleepModel: Model {
  private unowned(unsafe) let run: Run
  /// By the sleeper's number.
  private var roundings: [Int: SleepRounding] = [:]

  init(run: Run) {
    self.run = run
  }

  /// Parks the caller. Returns what to add to its next reading of a clock.
  func sleep(nanoseconds: Int64, calledFrom code: UInt) -> Int64 {
    let scheduler: Scheduler = run.scheduler
    guard let sleeper: Agent = scheduler.current else { return 0 }
    let (length, lead) =
      Toolchain.isInFoundation(code)
      ? SleepRounding.foundationSleep(asking: nanoseconds) : (nanoseconds, 0)
    let asked: Int64 = VirtualClock.instant(length, after: scheduler.clock.now)
    let end: Int64 = roundings[sleeper.number, default: SleepRounding()]
      .end(ofSleepUntil: asked, in: scheduler)
    run.parking.sleep(until: end < VirtualClock.endOfTime ? end : VirtualClock.never)
    return lead
  }
}
