import StillwaterKernel
import StillwaterSearch

/// Lets the search move the clock while work is ready, as if that work were late.
@available(Stillwater 1, *)
final class Drift {
  private unowned(unsafe) let run: Run
  private let allowance: Int64
  /// When the timeline was last idle. All lateness since then adds up to at most the allowance.
  private var busySince: Int64 = 0
  /// Set by a pick at a point. The clock moves once that step has parked.
  private var isDue: Bool = false

  init(of allowance: Int64, in run: Run) {
    (self.allowance, self.run) = (allowance, run)
  }

  func noteIdle() {
    busySince = run.scheduler.clock.now
  }

  /// Asks whether the next timer fires now. If it does at a point, the caller must park.
  func pick(at point: Point?) -> Bool {
    isDue = mayMoveClock && run.scheduler.picker.pickDrift(at: point, of: run.scheduler.current)
    return isDue
  }

  /// A loop that spins with nobody else ready can only be waiting for a timer, so that one need not
  /// be picked. Returns whether the clock will move, once the caller has parked.
  func overtakeSpinner() -> Bool {
    isDue = mayMoveClock
    return isDue
  }

  /// Call it between steps. Returns whether the clock is to move on to the next timer.
  func takeOvertaking() -> Bool {
    guard isDue || (run.scheduler.readyCount > 0 && pick(at: nil)) else { return false }
    isDue = false
    run.usedConditions.drift = UInt64(allowance)
    return true
  }

  /// The clock stands still for `settle()` and for real work, and stops when the body returns.
  private var mayMoveClock: Bool {
    guard !run.ending.hasBodyReturned, run.idleIfUsed?.hasDueWaiter != true,
      run.outsideIfUsed?.isEmpty != false, let deadline = run.scheduler.clock.nextLiveDeadline
    else { return false }
    return deadline <= VirtualClock.endOfTime && deadline - busySince <= allowance
  }
}
