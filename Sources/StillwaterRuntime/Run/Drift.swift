import StillwaterKernel
import StillwaterSearch

/// Lets the search move the clock while work is ready, as if that work were late: all of it up to the next
/// timer, or one agent for as long as is allowed while the others go on.
@available(Stillwater 1, *)
final class Drift {
  /// Beside work that is never idle, the clock goes on towards the end of a pause after this many steps.
  private static let stepsPerTick: Int = 1_000

  private unowned(unsafe) let run: Run
  private let allowance: Int64
  /// When the timeline was last idle. All lateness since then adds up to at most the allowance.
  private var busySince: Int64 = 0
  /// Set by a pick at a point. The clock moves once that step has parked.
  private var isDue: Bool = false
  private var pause: (agent: Agent, end: Alarm, firstStep: Int)?
  private var knownTimerCount: Int = 0

  init(of allowance: Int64, in run: Run) {
    (self.allowance, self.run) = (allowance, run)
  }

  var isPausing: Bool { pause != nil }

  func noteIdle() {
    busySince = run.scheduler.clock.now
  }

  /// Whether a timer has been set since the last call. From then on it may overtake any step.
  func noticeNewTimer() -> Bool {
    exchange(&knownTimerCount, with: run.scheduler.clock.arrivalCount)
      != run.scheduler.clock.arrivalCount
  }

  /// Asks whether the current agent is held up at a point, or the next timer fires now. If so, the caller must park.
  func pick(at point: Point?) -> Bool {
    if let point, let agent = run.scheduler.current, pickPause(of: agent, at: point) { return true }
    isDue = mayMoveClock && run.scheduler.picker.pickDrift(at: point, of: run.scheduler.current)
    return isDue
  }

  /// Call it for each agent that is picked.
  func holdsBack(_ agent: Agent) -> Bool {
    // Before the first step, there is nothing that could be late.
    pause?.agent === agent || (run.scheduler.stepCount > 0 && pickPause(of: agent, at: nil))
  }

  /// A loop that spins with nobody else ready can only be waiting for a timer or a paused agent, so that one
  /// need not be picked. Returns whether the clock will move or that agent go on, once the caller has parked.
  func overtakeSpinner() -> Bool {
    isDue = mayMoveClock
    return isDue || isPausing
  }

  /// Call it between steps. Returns whether the clock is to move on to the next timer.
  func takeOvertaking() -> Bool {
    endPauseIfDue()
    if let pause,
      run.scheduler.stepCount - max(pause.firstStep, run.loop.stepCountAtLastTick)
        > Self.stepsPerTick
    {
      return true
    }
    guard isDue || (run.scheduler.readyCount > 0 && pick(at: nil)) else { return false }
    isDue = false
    run.usedConditions.drift = UInt64(allowance)
    return true
  }

  func endPauseIfDue() {
    guard let end = pause?.end, !end.isLive || !isClockFree else { return }
    end.cancel()
    pause = nil
    run.scheduler.releaseHeldBack()
  }

  private func pickPause(of agent: Agent, at point: Point?) -> Bool {
    let end = VirtualClock.instant(allowance, after: busySince)
    guard pause == nil, isClockFree, end > run.scheduler.clock.now,
      run.scheduler.picker.pickPause(of: agent, at: point)
    else { return false }
    pause = (agent, Alarm(isExact: true) {}, run.scheduler.stepCount)
    // The pause must end even if the agent's host crashes.
    if let pause { run.scheduler.acting(for: nil) { run.scheduler.clock.add(pause.end, at: end) } }
    run.usedConditions.drift = UInt64(allowance)
    let delay = formatTime(end - run.scheduler.clock.now)
    run.tracer?.note("holds \(agent.name ?? "a step") up for \(delay)", isForced: true, by: "drift")
    return true
  }

  /// The clock stands still for `settle()` and for real work, and stops when the body returns.
  private var isClockFree: Bool {
    !run.ending.hasBodyReturned && run.idleIfUsed?.hasDueWaiter != true
      && run.outsideIfUsed?.isEmpty != false
  }

  private var mayMoveClock: Bool {
    guard isClockFree, let deadline = run.scheduler.clock.nextLiveDeadline else { return false }
    return deadline <= VirtualClock.endOfTime && deadline - busySince <= allowance
  }
}
