/// A way in which work gets out of a run's control.
@available(Stillwater 1, *)
enum Escape {
  /// A real thread woke the named task.
  case wake(String)
  /// A real thread used `sim`, one of its queues, or a double that belongs to the run.
  case call
  case signal
  case thread
  case xctestWait
  case timer
  case runLoop
  case inputOutput
  case olderSource
  /// Without interposition, the named task called `Task.sleep`.
  case sleep(String)

  fileprivate var message: String {
    switch self {
    case .wake(let name): "A real thread woke \(name)."
    case .call: "A real thread put work on the timeline."
    case .signal: "A real thread signalled a semaphore or left a group that the run waits for."
    case .thread: "A Thread was started, and a thread cannot be simulated."
    case .xctestWait: "XCTest waits for an XCTestExpectation on a thread of its own."
    case .timer: "A Timer was added to a run loop, and a run loop cannot be simulated."
    case .runLoop: "A run loop was used, and a run loop cannot be simulated."
    case .inputOutput: "Dispatch was asked to watch a file or socket, which cannot be simulated."
    case .sleep(let name): "A sleep on a real clock suspended \(name)."
    case .olderSource: "A timer source that was made before the run was scheduled in it."
    }
  }

  fileprivate var advice: String {
    let outside: String = "Wrap real work in `try await sim.outside { … }`"
    return switch self {
    case .wake, .call, .signal: "\(outside), or replace it with a fake."
    case .thread: "\(outside), or use a task or a queue."
    case .xctestWait: "Use an AsyncExpectation, which waits in virtual time."
    case .timer: "Use Task.sleep or a DispatchSource timer, which run on virtual time."
    case .runLoop: "Wait with `await sim.settle()`, `sim.advance(by:)` or an AsyncExpectation."
    case .inputOutput:
      "\(outside). For a URLSession, use HTTPStubs: its `session`, or `interceptSharedSession()`."
    case .sleep: "Let the code take an `any Clock<Duration>`, and pass it `sim.clock`."
    case .olderSource: "Make the source, or the object that owns it, inside the body."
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
