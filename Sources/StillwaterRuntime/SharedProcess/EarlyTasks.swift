import CInterpose

/// Tasks that are older than the run, and that it has woken.
///
/// On a real thread such a task would race with the run, and the verdict would depend on who won. So
/// it is held back until the run ends, or waits for real work.
@available(Stillwater 1, *)
struct EarlyTasks {
  private struct Held {
    let job: UnsafeMutableRawPointer
    let executor: StillwaterExecutor
    /// Whether the test made it itself. It is then surely part of what the test is about. Any other,
    /// such as a logger's, is blamed only if the run fails.
    let isFixture: Bool
    let place: Place
  }

  private var held: [Held] = []
  /// One that was held while the timeline passed for idle.
  private var missed: Held?

  /// Returns false if the job is not such a task.
  mutating func hold(_ job: UnsafeMutableRawPointer, isOnMain: Bool, of test: Creator?) -> Bool {
    var creator: UInt64 = 0
    guard stillwater_job_task(job) == job, stillwater_task_creator(job, &creator) else {
      return false
    }
    held.append(
      Held(
        job: job, executor: isOnMain ? .main : .generic, isFixture: test?.made(job) == true,
        place: .frames(stillwater_suspended_frames(job))))
    return true
  }

  /// Call it when the timeline is idle.
  mutating func missesFixture() -> Bool {
    guard !held.isEmpty else { return false }
    missed = held.first(where: \.isFixture) ?? missed ?? held.first
    return missed?.isFixture == true
  }

  mutating func release() {
    while !held.isEmpty {
      let task = held.removeFirst()
      stillwater_enqueue_job(task.job, task.executor)
    }
  }

  func finding(hasFailed: @autoclosure () -> Bool) -> Finding? {
    guard let missed, missed.isFixture || hasFailed() else { return nil }
    return .escaped(.earlyTask, place: missed.place)
  }
}
