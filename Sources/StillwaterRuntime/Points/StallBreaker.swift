import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Loops that wait for an atomic, in which nothing is captured.
///
/// A lock that is made of an atomic cannot be seen, so a step may be parked while it holds one. The
/// next to want it would spin for ever, and a correct program would fail. So the watchdog sends such a
/// thread signals, and it is parked wherever it is, as the system would do for real.
@available(Stillwater 1, *)
final class StallBreaker: Model {
  /// What the signals have found since the step last passed a point.
  private struct Sighting {
    let step: Int
    let visitCount: UInt32
    /// The thread's processor time at the first of them.
    let startTime: Int64
    /// How often each hash of its registers and stack has been seen.
    var states: [UInt64: Int] = [:]
  }

  /// A spinner may count its tries, and so never be in the same state twice. This much processor time
  /// gives it away, but only where a search has interrupted a step: any other long computation must
  /// keep its place in the order.
  private static let longestComputation: Int64 = 40_000_000
  /// A signal may come just as the last one's handler returns, so to see a state twice proves nothing.
  private static let repeatsOfState: Int = 4
  /// In a run that is never idle, a spinner tries again after this many steps.
  private static let stepsBetweenTries: Int = 100
  /// Beside a ticker, a spinner that nothing lets go would otherwise be tried for ever.
  private static let parkLimit: Int = 1_000

  private unowned(unsafe) let run: Run
  private let spinners: WaitList
  private var sighting: Sighting?
  private var parkCount: Int = 0
  /// What `progress` was when each of the spinners was parked, oldest first.
  private var progressAtParking: [Int] = []
  /// The step in which a spinner last went on.
  private var stepOfRetry: Int?
  private var fruitlessRetryCount: Int = 0

  init(run handle: RunHandle) {
    run = handle.run
    spinners = handle.makeWaitList(named: .text("an atomic that it spins on"))
  }

  func reviewParkedSteps() {
    _ = wakeSpinners(after: Self.stepsBetweenTries)
  }

  func noticeUnseenChanges() -> Bool { wakeSpinners(after: 1) }

  /// From a signal handler. `state` is a hash of the thread's registers and stack.
  func parkIfSpinning(in state: UInt64) {
    guard isSpinning(in: state), parkCount < Self.parkLimit else { return }
    if stepOfRetry.take() == run.scheduler.stepCount { fruitlessRetryCount += 1 }
    guard canOthersGoOn else { return }
    run.signs.note(.atomics)
    // Each stall takes real time, so the search avoids the points that lead to one.
    for interruption in run.points.interruptions {
      run.conditions.sharing?.ban(interruption.code)
      run.points.isCalm = true
    }
    run.settings.hasSpun.store(true, ordering: .relaxed)
    (parkCount, sighting) = (parkCount + 1, nil)
    progressAtParking.append(progress)
    _ = run.parking.wait(in: spinners)
    stepOfRetry = run.scheduler.stepCount
  }

  /// Counts the steps that may have let a spinner go. Without the others, two would wake each other.
  private var progress: Int { run.scheduler.stepCount - fruitlessRetryCount }

  private var canOthersGoOn: Bool {
    run.scheduler.readyCount > 0 || !run.scheduler.heldBack.isEmpty
      || run.parking.steps.contains(where: \.agent.hasDeadline)
      || progressAtParking.contains { $0 < progress }
  }

  /// A thread that is found in the same state again and again is getting nowhere.
  private func isSpinning(in state: UInt64) -> Bool {
    let (step, visitCount) = (run.scheduler.stepCount, Visibility.visitCount)
    let time = stillwater_thread_time(stillwater_thread_id())
    if sighting?.step != step || sighting?.visitCount != visitCount {
      sighting = Sighting(step: step, visitCount: visitCount, startTime: time)
    }
    sighting?.states[state, default: 0] += 1
    if sighting?.states[state] ?? 0 >= Self.repeatsOfState { return true }
    return !run.points.interruptions.isEmpty
      && time - (sighting?.startTime ?? time) >= Self.longestComputation
  }

  /// Wakes those that have been parked while at least `stepCount` other steps ran.
  private func wakeSpinners(after stepCount: Int) -> Bool {
    let due = progressAtParking.count { progress - $0 >= stepCount }
    progressAtParking.removeFirst(due)
    let woken = Array(spinners.waiting.prefix(due))
    for spinner in woken { run.scheduler.unblock(spinner) }
    return !woken.isEmpty
  }
}
