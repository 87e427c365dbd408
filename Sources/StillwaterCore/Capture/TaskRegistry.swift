import CInterpose

/// A run's unfinished tasks, and the actors that they have visited.
@available(Stillwater 1, *)
struct TaskRegistry {
  unowned(unsafe) private(set) var first: TaskStep?
  unowned(unsafe) private var last: TaskStep?
  private var count: Int = 0
  var actorLanes: [UnsafeMutableRawPointer: Lane] = [:]
  var lastActorLane: Lane?

  /// Oldest first.
  var all: [TaskStep] {
    guard let first else { return [] }
    return Array(sequence(first: first) { (task: TaskStep) -> TaskStep? in task.nextTask })
  }

  /// The body is task zero.
  mutating func newNumber() -> Int {
    count += 1
    return count - 1
  }

  mutating func add(_ task: TaskStep) {
    task.previousTask = last
    if let last { last.nextTask = task } else { first = task }
    last = task
  }

  mutating func remove(_ task: TaskStep) {
    if let previous: TaskStep = task.previousTask {
      previous.nextTask = task.nextTask
    } else {
      first = task.nextTask
    }
    if let next: TaskStep = task.nextTask {
      next.previousTask = task.previousTask
    } else {
      last = task.previousTask
    }
  }
}

@available(Stillwater 1, *)
extension Run {
  /// The lane of the main actor or of a default actor, and `nil` for no actor.
  func lane(of executor: StillwaterExecutor) -> Lane? {
    guard let actor: UnsafeMutableRawPointer = executor.identity else { return nil }
    if let lane: Lane = tasks.lastActorLane, lane.executor.identity == actor { return lane }
    let lane: Lane = executor.isMain ? mainLane : tasks.actorLanes[actor] ?? makeLane(of: actor)
    tasks.lastActorLane = lane
    return lane
  }

  private func makeLane(of actor: UnsafeMutableRawPointer) -> Lane {
    let executor: StillwaterExecutor = StillwaterExecutor(identity: actor, implementation: 0)
    // A later actor at the same address gets the same lane, so the name is read when it is needed.
    let lane: Lane = Lane(in: self, width: .serial, real: .actor(actor), executor: executor) {
      "\(type(of: unsafeBitCast(actor, to: AnyObject.self)))"
    }
    tasks.actorLanes[actor] = lane
    return lane
  }

  /// Finds the tasks that ended in a step that was not their own.
  func retireFinishedTasks() {
    guard tasks.first != nil else { return }
    let hasBodyEnded: Bool = hasBodyReturned && tasks.all.allSatisfy { $0.isChild || $0.isFinished }
    for task: TaskStep in tasks.all {
      if task.isFinished {
        withCapture { task.retire() }
      } else if hasBodyEnded {
        // A child cannot outlive its parent, so this is an `async let` whose memory is gone.
        tasks.remove(task)
      }
    }
  }
}
