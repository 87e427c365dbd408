import CInterpose

/// Tasks that are older than the run, and that it has woken.
///
/// On a real thread such a task would race with the run, and the verdict would depend on who won. So
/// it is held back until the run ends, or waits for real work.
@available(Stillwater 1, *)
final class EarlyTaskModel: Model {
  private struct Held {
    let job: UnsafeMutableRawPointer
    let executor: StillwaterExecutor
    let isFixture: Bool
    let place: Place
  }

  private unowned(unsafe) let run: Run
  private var held: [Held] = []
  /// One that was held while the timeline passed for idle.
  private var missed: Held?

  init(run: Run) {
    self.run = run
  }

  /// Returns false if the task is to run for real at once.
  static func take(_ job: UnsafeMutableRawPointer, isOnMain: Bool, in run: Run) -> Bool {
    var creator: UInt64 = 0
    guard stillwater_job_task(job) == job, stillwater_task_creator(job, &creator),
      run.outsideIfUsed?.isEmpty != false, !run.heartbeat.isSeized
    else { return false }
    run.capture.holdsEarlyTasks = true
    run.model(Self.self).held.append(
      Held(
        job: job, executor: isOnMain ? .main : .generic,
        isFixture: run.settings.creator?.made(job) == true,
        place: .frames(stillwater_suspended_frames(job))))
    return true
  }

  /// Call it when the timeline is idle. Returns whether the run has stopped.
  ///
  /// A task that the test made itself is surely part of what it tests. Any other, such as a logger's,
  /// is blamed only if the run fails.
  func stopIfNeeded() -> Bool {
    guard !run.hasBodyReturned else { return false }
    missed = held.first(where: \.isFixture) ?? missed ?? held.first
    guard missed?.isFixture == true else { return false }
    run.scheduler.stop()
    return true
  }

  func release() {
    for task: Held in held { stillwater_enqueue_job(task.job, task.executor) }
    (held, run.capture.holdsEarlyTasks) = ([], false)
  }

  func reviewVerdict() {
    if let missed, missed.isFixture || !run.journal.isClean {
      run.journal.recordCause(.escaped(.earlyTask, place: missed.place))
    }
  }

  func runDidEnd() {
    release()
  }
}
