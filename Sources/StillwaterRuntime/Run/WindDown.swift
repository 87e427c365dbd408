import Dispatch
import StillwaterKernel

/// What a run does after its verdict, so that it leaves later tests nothing to trip over.
///
/// The tasks of a run that failed or was cancelled are cancelled, and go on first in first out until
/// they have ended. Then whatever else is pending is released without being run. All that is the
/// user's code in a state that it may not expect, so it is done in steps, which can trap and hang.
@available(Stillwater 1, *)
final class WindDown {
  /// A loop that ignores its cancellation no longer suspends in its sleep. See `stillwater_limit_hops`.
  static let hopsInOneStep: Int32 = 100_000
  /// The watchdog's limit, for a run that is winding down or has been cancelled.
  static let patience: Duration = .seconds(1)

  private unowned(unsafe) let run: Run
  private var stepLimit: Int
  /// Whether work that has not begun may still run.
  private var isEndingTasks: Bool
  private var isOver: Bool = false
  private var givesUpParkedSteps: Bool = false
  /// A `deinit` may leave more work, and that another.
  private var dropsLeft: Int = 8
  private lazy var patienceWithRealWork: PoolPatience = PoolPatience(.milliseconds(250))

  /// `nil` if the run is to be left as it is.
  init?(of run: Run, wasCutShort: Bool) {
    guard run.ending.isIntact, run.settings.windsDown, wasCutShort || run.tasks.isEmpty else {
      return nil
    }
    self.run = run
    isEndingTasks = wasCutShort
    let agentCount = run.tasks.count + run.scheduler.readyCount + run.parking.steps.count
    stepLimit = run.scheduler.stepCount + 1_000 + 50 * agentCount
  }

  /// Call it whenever the scheduler has stopped. Returns whether that goes on.
  func proceed() -> Bool {
    let stepsLeft = stepLimit - run.scheduler.stepCount
    guard !isOver, run.ending.isIntact, stepsLeft > 0 else { return false }
    run.scheduler.restart(forSteps: stepsLeft)
    let halted = run.parking.halted
    run.parking.abandon { step in givesUpParkedSteps || halted.contains { $0 === step.worker } }
    givesUpParkedSteps = false
    if isEndingTasks { _ = run.tasks.cancelLeftovers(goingFirst: true) }
    return true
  }

  /// Makes progress, or stops the scheduler for good.
  func becomeIdle() {
    if run.capture.flush() || (!run.inbox.isEmpty && run.outside.deliverArrivals()) { return }
    run.process.handBack()
    run.tasks.retireFinished()
    run.scheduler.clock.discardDeadTimers()
    if run.scheduler.readyCount > 0 || (isEndingTasks && helpTasksEnd()) { return }
    if run.process.windDownHelpers.contains(where: { $0() }) { return }
    isEndingTasks = false
    isOver = dropsLeft == 0 || !UnfinishedWork(run: run).existsBesidesTasks
    guard !isOver else { return run.scheduler.stop() }
    dropsLeft -= 1
    stepLimit += 2 * run.scheduler.clock.timerCount
    run.scheduler.restart(forSteps: stepLimit - run.scheduler.stepCount)
    run.scheduler.post(run.scheduler.spawn(ClosureWork(name: nil, dropPendingWork)))
  }

  private func helpTasksEnd() -> Bool {
    guard run.tasks.all.contains(where: { !$0.isLost }) else { return false }
    if run.tasks.cancelLeftovers(goingFirst: true) || awaitRealWork() { return true }
    if run.idleIfUsed?.wake() == true || run.loop.advanceClock() { return true }
    // What they wait for may be behind a step that can never go on.
    return giveUpParkedSteps()
  }

  /// The caller may be on the thread of one, so this stops the scheduler and leaves it to `proceed`.
  private func giveUpParkedSteps() -> Bool {
    givesUpParkedSteps = !run.parking.steps.isEmpty
    if givesUpParkedSteps { run.scheduler.stop() }
    return givesUpParkedSteps
  }

  private func awaitRealWork() -> Bool {
    guard let outside = run.outsideIfUsed, !outside.isEmpty else { return false }
    // The work may have ended in time, while this run waited for its turn behind others.
    if outside.hasResult || !patienceWithRealWork.hasRunOut() {
      return outside.wait(until: .now() + .milliseconds(50))
    }
    // Each re-run would wait as long.
    run.settings.windsDown = false
    return false
  }

  private func dropPendingWork() {
    withoutCapture { run.process.ledger.returnAll() }
    while let cleanup = run.ending.requests.cleanups.popLast() { cleanup() }
    // Blocks go before the steps that they wait behind, so that they never become ready.
    for model in run.models { model.dropPendingWork() }
    run.scheduler.clock.discardAllTimers()
    _ = giveUpParkedSteps()
  }
}
