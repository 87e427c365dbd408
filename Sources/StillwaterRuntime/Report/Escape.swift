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
  /// One call waits for the run's descriptors, and for the named one.
  case mixedWait(String)
  /// An event loop connected to the named address.
  case host(String)
  case socketCall(String)
  /// A real thread used one of the run's TCP connections.
  case connection
  /// A real thread woke an event loop that the run has borrowed.
  case eventLoop
  case lostEventLoop
  /// A session with no stubs was to send the named request.
  case request(String)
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
    case .inputOutput:
      "Dispatch was asked for I/O on a descriptor that cannot be simulated."
    case .mixedWait(let name): "One call waits both for the timeline and for \(name)."
    case .host(let address): "An event loop connected to \(address), which is outside the run."
    case .socketCall(let call): "\(call) is not simulated for a TCP socket."
    case .connection: "A real thread used a connection that exists only on the timeline."
    case .eventLoop: "A real thread gave work to a shared event loop while the run had it."
    case .lostEventLoop: "An earlier run left a shared event loop stuck, and this one needs it."
    case .request(let request): "\(request) was not sent, since its URLSession has no stubs."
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
      "\(outside). Read and write sources work on the sockets and pipes that the run opens."
    case .mixedWait, .host: "\(outside), or have a server listen inside the body."
    case .socketCall: "Use plain reads and writes, or make and use the socket inside `sim.outside`."
    case .connection: "Make and use a connection either inside `sim.outside` or outside it."
    case .eventLoop:
      "Give real work, and tests that run in parallel, an event loop group of their own."
    case .lostEventLoop: "Fix the first failure, or give each test an event loop group of its own."
    case .request:
      """
      Answer it with an `HTTPStubs`: call `interceptAllSessions()`, or give the app its `session`. \
      To send it for real, wrap it in `try await sim.outside { … }`.
      """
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
