/// A way in which work gets out of a run's control.
@available(Stillwater 1, *)
enum Escape {
  /// A real thread woke the named task.
  case wake(String)
  /// A real thread used `sim`, one of its queues, or a double that belongs to the run.
  case call
  case signal
  case thread
  case runLoop
  /// The run woke a task that is older than it, and went idle before that task could run.
  case earlyTask
  case enqueueHook
  case inputOutput
  case olderSource
  /// Without interposition, the named task called `Task.sleep`.
  case sleep(String)

  fileprivate var message: String {
    switch self {
    case .wake(let name): "A real thread woke \(name)."
    case .call: "A real thread put work on the timeline."
    case .signal: "A real thread signalled a semaphore or left a group that the run waits for."
    case .thread: "The system started a thread of its own, as it does for a Process or a socket."
    case .runLoop: "Work was added to the run loop of a thread that the run did not start."
    case .earlyTask:
      "The run woke a task that was made before it, as by a fixture, and so is not on its timeline."
    case .enqueueHook:
      "`swift_task_enqueueGlobal_hook` has been replaced, as `withMainSerialExecutor` does."
    case .inputOutput: "Dispatch was asked to watch a file or socket, which cannot be simulated."
    case .sleep(let name): "A sleep on a real clock suspended \(name)."
    case .olderSource: "A timer source that was made before the run was scheduled in it."
    }
  }

  fileprivate var advice: String {
    let outside: String = "Wrap real work in `try await sim.outside { … }`"
    return switch self {
    case .wake, .call, .signal:
      "\(outside), or replace it with a fake. If a fixture started it, make that inside the body."
    case .thread: "\(outside), or replace it with a fake."
    case .runLoop: "Start the thread inside the body. \(Finding.fixtureCure)"
    case .earlyTask: "Make it inside the body. \(Finding.fixtureCure)"
    case .enqueueHook:
      "A run has one order already, so remove that call. Another test's call counts too, if it overlaps."
    case .inputOutput:
      "\(outside). For a URLSession, use HTTPStubs: its `session`, or `interceptSharedSession()`."
    case .sleep: "Let the code take an `any Clock<Duration>`, and pass it `sim.clock`."
    case .olderSource: "Make it inside the body. \(Finding.fixtureCure)"
    }
  }
}

@available(Stillwater 1, *)
extension Finding {
  static func escaped(_ escape: Escape, place: Place) -> Finding {
    let parties: [Party] =
      place.addresses.isEmpty ? [] : [Party(name: "at", state: "", place: place)]
    return Finding(
      .escaped, "Escaped the simulation: \(escape.message)", parties: parties,
      advice: [escape.advice] + Capture.realWorkAdvice)
  }
}
