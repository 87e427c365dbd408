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
  private static let impatience: String = """
    A task or thread that a static started was still busy after \(patience), so runs went on beside it.
    """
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

  /// Waits, with the clock stopped, until none of it is running for real.
  func awaitRest(isInStep: Bool) {
    guard isBusy(), let baton = run.baton else { return }
    var patience = PoolPatience(Self.patience)
    baton.stepAside(isInStep: isInStep) {
      usleep(50)
      return !isBusy(ignoringFromNowOn: patience.hasRunOut())
    }
  }

  /// Work that is ignored counts again once it has been seen to wait. Until then, each search is told of it.
  private func isBusy(ignoringFromNowOn: Bool = false) -> Bool {
    var isAnyBusy = false
    stillwater_visit_process_work { task, thread, isIgnored in
      let isBusy = task.map(Self.isBusy(task:)) ?? Self.isBusy(thread: thread)
      isIgnored.pointee = isBusy && (isIgnored.pointee || ignoringFromNowOn)
      if isIgnored.pointee { run.settings.noteWaitRanOut(Self.impatience) }
      if isBusy && !isIgnored.pointee { isAnyBusy = true }
    }
    return isAnyBusy
  }

  private static func isBusy(task: UnsafeMutableRawPointer) -> Bool {
    let isOnPool =
      stillwater_task_mark(task) == nil && !stillwater_task_has_executor_preference(task)
    return isOnPool && stillwater_task_is_runnable(task)
  }

  /// The kernel marks a thread as running before the call that wakes it returns, so this is exact. A thread
  /// that has yet to begin has no id.
  private static func isBusy(thread: Int32) -> Bool {
    guard thread != 0 else { return true }
    let file = open("/proc/self/task/\(thread)/stat", O_RDONLY | O_CLOEXEC)
    guard file >= 0 else { return false }
    defer { close(file) }
    let line = [UInt8](unsafeUninitializedCapacity: 128) {
      $1 = max(0, read(file, $0.baseAddress, 128))
    }
    // The state follows the thread's name, which is in parentheses.
    guard let nameEnd = line.lastIndex(of: UInt8(ascii: ")")) else { return false }
    return line.dropFirst(nameEnd + 2).first != UInt8(ascii: "S")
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
