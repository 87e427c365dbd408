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

  let run: Run

  /// Takes a job that a real thread has enqueued, if a run has borrowed its task.
  static func deliver(
    _ job: UnsafeMutableRawPointer, of address: UnsafeMutableRawPointer, isOnMain: Bool
  ) -> Bool {
    handover.withLock { _ in
      guard let task = SimulatedTask.of(address) else { return false }
      task.run.inbox.post(
        Arrival(cause: .expected, task: task) { task.post(job, isOnMain: isOnMain) })
      return true
    }
  }

  /// Waits, with the clock stopped, until none of it is running for real. If that takes too long, the run fails.
  func awaitRest(isInStep: Bool) {
    guard run.settings.scope != .probe, findBusy() != nil, let baton = run.baton else { return }
    var (patience, endless) = (PoolPatience(Self.patience), StillwaterProcessWork?.none)
    baton.stepAside(isInStep: isInStep) {
      usleep(50)
      guard patience.hasRunOut() else { return findBusy() == nil }
      endless = findBusy(ignoringFromNowOn: true)
      return true
    }
    // A thread that is older than the run, and has never waited as we can follow, may have nothing to do with it.
    guard let endless, endless.isFollowed || run.scheduler.stepCount > 0 else { return }
    run.stop(
      with: .escaped(.busyStatic(Self.name(of: endless), after: Self.patience), place: .unknown))
  }

  /// The static that has work for which no run waits. A run that is stuck may be waiting for that.
  var unfollowedStatic: String? {
    var origins: [UnsafeMutableRawPointer] = []
    stillwater_visit_process_work { work in
      if let origin = work.origin, !work.isFollowed || work.isIgnored.pointee {
        origins.append(origin)
      }
    }
    return origins.lazy.compactMap(StaticTable.shared.name(guardedBy:)).first
  }

  /// Work that is ignored counts again once it has been seen to wait. Until then, each search is told of it.
  private func findBusy(ignoringFromNowOn: Bool = false) -> StillwaterProcessWork? {
    var (busy, isAnyIgnored) = (StillwaterProcessWork?.none, false)
    stillwater_visit_process_work { work in
      let isBusy = work.task.map(Self.isBusy(task:)) ?? (work.isBusyThread && Self.isUsers(work))
      if isBusy && work.isIgnored.pointee { isAnyIgnored = true } else if isBusy { busy = work }
      work.isIgnored.pointee = isBusy && (work.isIgnored.pointee || ignoringFromNowOn)
    }
    if isAnyIgnored {
      run.settings.noteWaitRanOut(
        "A task or thread that a static started has not waited for \(Self.patience), so runs went on beside it."
      )
    }
    return busy
  }

  private static func isBusy(task: UnsafeMutableRawPointer) -> Bool {
    let isOnPool =
      stillwater_task_mark(task) == nil && !stillwater_task_has_executor_preference(task)
    return isOnPool && stillwater_task_is_runnable(task)
  }

  /// The toolchain's own threads, such as the one that waits for exit tests, never serve a run.
  private static func isUsers(_ work: StillwaterProcessWork) -> Bool {
    work.origin.flatMap { Toolchain.image(ofCaller: UInt(bitPattern: $0)) }?.isUsers != false
  }

  private static func name(of work: StillwaterProcessWork) -> String {
    work.origin.flatMap(StaticTable.shared.name(guardedBy:)).map { "`\($0)`" } ?? "a static"
  }

  func handBack() {
    // A step that is parked has its frames on one of our threads, and can go on nowhere else.
    let tasks = run.tasks.all.filter {
      $0.agent.isGuest && !$0.agent.isParked
    }
    Self.handover.withLock { _ in
      for arrival in run.inbox.take(where: { tasks.contains(where: $0.wakes) }) {
        arrival.deliver()
      }
      for task in tasks { stillwater_set_task_mark(task.address, nil) }
    }
    for task in tasks { task.handBack() }
    for (timer, deadline) in run.scheduler.clock.liveTimers {
      guard let agent: Agent = (timer as? DelayedPost)?.agent, agent.isGuest else { continue }
      (agent.work as? any BorrowedBlock)?.handBack(after: deadline - run.scheduler.clock.now)
    }
  }
}

/// A delayed block that can leave the rest of its wait to the real clock.
package protocol BorrowedBlock {
  func handBack(after delay: Int64)
}

@available(Stillwater 1, *)
extension Arrival {
  fileprivate func wakes(_ other: SimulatedTask) -> Bool { task === other }
}
