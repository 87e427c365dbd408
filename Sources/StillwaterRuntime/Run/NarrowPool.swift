import CInterpose
import StillwaterKernel

/// The cooperative pool, in a run in which a task that blocks has taken its last thread.
///
/// The pool has a thread for each core and never adds one, so on some machine any such task takes the last. No other
/// task of the pool begins a step until that wait is over. The one question is whether it ever is. Once the run
/// has been idle with tasks kept waiting, they are late, so whatever else goes wrong in it is not reported.
@available(Stillwater 1, *)
final class NarrowPool {
  /// Work that polls for what a waiting task is to do is never idle, so the pool widens after this many steps.
  private static let patience: Int = 10_000

  /// The task that blocks, until the pool widens.
  private(set) var holder: Agent?
  private unowned(unsafe) let run: Run
  private let firstStep: Int

  init(heldBy holder: Agent, in run: Run) {
    (self.holder, self.run, firstStep) = (holder, run, run.scheduler.stepCount)
  }

  /// Whether an agent that has just begun to wait keeps a thread of the pool, and no other task is about to
  /// free one. A test's body has a thread of its own to block, and each host a pool of its own.
  static func mayBeStarved(by agent: Agent, in run: Run) -> Bool {
    guard agent.state != .ready, !agent.hasDeadline, let task = agent.work as? SimulatedTask,
      run.loop.pool?.holder == nil, run.ending.windDown == nil, isInPool(agent), !task.isBody,
      run.hostsIfUsed == nil
    else { return false }
    return !run.parking.steps.contains {
      ($0.agent.state != .blocked || $0.agent.hasDeadline) && isInPool($0.agent)
    }
  }

  /// A task that was blocked goes on, and so will give its thread back.
  func noteResumed(_ agent: Agent) {
    // One that has just been let onto the main queue by a `sync` looks like the main actor's.
    let hasEnteredQueue = agent.isTask && agent.pending.kind == .enter
    if holder != nil && (hasEnteredQueue || Self.isInPool(agent)) { _ = widen() }
  }

  func holdsBack(_ agent: Agent) -> Bool {
    guard holder != nil else { return false }
    // Whether this step has a thread depends on all that came before.
    run.scheduler.events.detail(.unknownUse)
    if run.scheduler.stepCount - firstStep > Self.patience { _ = widen() }
    return holder != nil && agent.pending.kind == .begin && agent.pending.lane?.kind != .main
      && Self.isInPool(agent)
  }

  /// Lets the other tasks go on. Returns whether any was waiting.
  func widen() -> Bool {
    guard holder.take() != nil, !run.scheduler.heldBack.isEmpty else { return false }
    run.scheduler.releaseHeldBack()
    return true
  }

  func noteIdle() {
    guard isStarving, !run.journal.isMuted, run.journal.isClean else { return }
    run.journal.isMuted = true
    run.settings.setMuted(true)
  }

  /// Call it when nothing more can happen. Returns true if it has stopped the run, or has let tasks go on.
  func resolveStall() -> Bool {
    // A body that has got to its end without those tasks has not needed them.
    let hasMattered = !run.ending.hasBodyReturned || run.journal.hasMutedFinding
    guard isStarving, hasMattered, !run.scheduler.clock.hasTimers, let holder else {
      return widen()
    }
    run.journal.isMuted = false
    run.settings.setMuted(false)
    run.stop(with: StallReport(of: run).starvation(by: holder))
    return true
  }

  private var isStarving: Bool { holder != nil && !run.scheduler.heldBack.isEmpty }

  private static func isInPool(_ agent: Agent) -> Bool {
    guard let task = agent.work as? SimulatedTask, !agent.isGuest, !agent.isOnMain else {
      return false
    }
    return !task.standsForThread && !task.hop.isToOwnExecutor
      && !stillwater_task_has_executor_preference(task.address)
  }
}
