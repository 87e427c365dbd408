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
    if lane == nil || task.hop.isStart { return post(task) }
    postApproaching(task)
    if let source: Lane = task.hop.source {
      completeDeparture(from: source)
      source.departure = (task, task.serial)
    }
  }
}
