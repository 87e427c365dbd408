import CInterpose
import Foundation
import StillwaterKernel
import Synchronization

/// What statics' initializers have started. It outlives every run, and serves ordinary tests too.
///
/// A run borrows such a task when it starts or wakes it, and hands it back at its end, with any timer
/// that it has set. A thread stays real, unless it is an event loop: see `ThreadLoans`. The run is not
/// idle while a real one of either is busy.
@available(Stillwater 1, *)
struct ProcessWork {
  /// Work that is still busy after this long is taken for a loop that never waits.
  private static let patience: Duration = .seconds(5)
  /// Keeps a real thread from giving a run a task that the run is handing back.
  private static let handover: Mutex<Void> = Mutex(())

  private let run: Run

  init(of run: Run) {
    self.run = run
  }

  /// Takes a job that a real thread has enqueued, if a run has borrowed its task.
  static func deliver(
    _ job: UnsafeMutableRawPointer, of address: UnsafeMutableRawPointer, isOnMain: Bool
  ) -> Bool {
    handover.withLock { _ in
      guard let task: SimulatedTask = SimulatedTask.of(address) else { return false }
      task.run.inbox.post(
        Arrival(cause: .expected, task: task) { task.post(job, isOnMain: isOnMain) })
      return true
    }
  }

  /// Waits, with the clock stopped, until none of it is running for real.
  func awaitRest() {
    waitWhileBusy(isInStep: false)
  }

  /// The same at the end of a static's initializer, in a step. An event loop that it has started must
  /// have come to its wait before it is given work, or it would do that work for real.
  func awaitNewThreads() {
    #if os(Linux)
      if run.modelIfUsed(ThreadModel.self)?.takeProcessStarts() == true { awaitRestInStep() }
    #endif
  }

  func awaitRestInStep() {
    run.heartbeat.holdingOffWatchdog { waitWhileBusy(isInStep: true) }
  }

  private func waitWhileBusy(isInStep: Bool) {
    guard stillwater_is_process_busy(), let baton: Baton = run.baton else { return }
    var patience: PoolPatience = PoolPatience(Self.patience)
    baton.stepAside(isInStep: isInStep) {
      if patience.hasRunOut() {
        stillwater_ignore_busy_process_work()
        return true
      }
      usleep(50)
      return !stillwater_is_process_busy()
    }
  }

  func handBack() {
    guard run.scheduler.hasGuests else { return }
    // A step that is parked has its frames on one of our threads, and can go on nowhere else.
    let tasks: [SimulatedTask] = run.tasks.all.filter {
      $0.agent.belongsToProcess && !$0.agent.isParked
    }
    Self.handover.withLock { _ in
      for arrival: Arrival in run.inbox.take(where: { tasks.contains(where: $0.wakes) }) {
        arrival.deliver()
      }
      for task: SimulatedTask in tasks { stillwater_set_task_mark(task.address, nil) }
    }
    for task: SimulatedTask in tasks { task.handBack() }
    for (timer, deadline) in run.scheduler.clock.liveTimers {
      guard let agent: Agent = (timer as? DelayedPost)?.agent, agent.belongsToProcess else {
        continue
      }
      (agent.work as? QueuedBlock)?.handBack(after: deadline - run.scheduler.clock.now)
    }
    for model: any Model in run.models { model.handBackProcessWork() }
    run.scheduler.clock.discardDeadTimers()
  }
}

@available(Stillwater 1, *)
extension Arrival {
  fileprivate func wakes(_ other: SimulatedTask) -> Bool { task === other }
}
