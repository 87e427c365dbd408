import CInterpose

/// Where a task is going, as its hop or its creation left it.
@available(Stillwater 1, *)
struct Hop {
  var target: StillwaterExecutor = .generic
  /// A new task is in its actor's order at once. A hop gets there when it gets there.
  var isStart: Bool = false
  /// The serial lane that the task left, if any.
  unowned(unsafe) var source: Lane?
}

// How a task that the runtime has handed over gets onto the timeline.
@available(Stillwater 1, *)
extension Run {
  func post(_ job: UnsafeMutableRawPointer, of task: TaskStep, isOnMain: Bool) {
    guard task.accept(job, on: isOnMain ? mainLane : nil) else { return }
    if task.isWakingFromSleep && !isOnMain { postFirst(task) } else { post(task) }
  }

  func postHop(of task: TaskStep) {
    let lane: Lane? = lane(of: task.hop.target)
    guard task.accept(task.task, on: lane) else { return }
    guard let lane else { return post(task) }
    if task.hop.isStart && !lane.outranksQueue(task) { return post(task) }
    postApproaching(task)
    // A new task that may overtake by priority must still be ahead of any that start after it.
    let source: Lane? = task.hop.isStart ? currentLane : task.hop.source
    if let source {
      completeDeparture(from: source)
      source.departure = (task, task.serial)
    }
  }
}
