/// A way in which work gets out of a run's control.
@available(Stillwater 1, *)
package enum Escape {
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
  /// The named static's real task or thread has not come to a wait.
  case busyStatic(String, after: Duration)
  /// The run is stuck, and the named static has a real thread whose waits cannot be followed.
  case unfollowedStatic(String)
  case inputOutput
  case olderSource
  /// One call waits for the run's descriptors, and for the named one.
  case mixedWait(String)
  /// A socket was to connect to the named address.
  case host(String)
  /// A datagram was to go to the named address.
  case datagram(String)
  /// The run was to use a socket that is not its own, and that leads to the named address.
  case outsideSocket(String)
  case keptConnection
  /// The run's listener on port 0 could not listen for real, at the named address.
  case portTaken(String)
  case lookup(String)
  case program(String)
  case exitTest
  /// The named call was to copy the process.
  case fork(String)
  /// The text names the signal and the process.
  case signalToProcess(String)
  case systemLog
  /// The named call was to set a timer of the kernel's.
  case alarm(String)
  case socketCall(String)
  /// The named call was to act on files in a way that a run's disk has no model of.
  case fileCall(String)
  /// The named call needs the real disk, on a host that has none.
  case realFileOnHost(String)
  /// The run's files would take more memory than this many gigabytes.
  case diskLimit(Int)
  /// A real thread used one of the run's TCP connections.
  case connection
  /// A real thread woke an event loop that the run has borrowed.
  case eventLoop
  case lostEventLoop
  /// A session with no stubs was to send the named request.
  case request(String)
  /// Without interposition, the named task is in a real `Task.sleep`.
  case sleep(String, reason: String)
  /// Without interposition, the run has called `asyncAfter`.
  case delayedBlock

  fileprivate var message: String {
    switch self {
    case .wake(let name): "A real thread woke \(name)."
    case .call: "A real thread put work on the timeline."
    case .signal: "A real thread signalled a semaphore or left a group that the run waits for."
    case .thread: "The system started a thread of its own, as it does for a stream or a lookup."
    case .runLoop: "Work was added to the run loop of a thread that the run did not start."
    case .earlyTask:
      "The run woke a task that was made before it, as by a fixture, and so is not on its timeline."
    case .enqueueHook:
      "`swift_task_enqueueGlobal_hook` has been replaced outside the run, as `withMainSerialExecutor` does."
    case .busyStatic(let name, let time):
      "A real task or thread that \(name) started was still busy after \(time)."
    case .unfollowedStatic(let name):
      "The body waits, and may be waiting for a real task or thread that `\(name)` started."
    case .inputOutput:
      "Dispatch was asked for I/O that cannot be simulated, as on a socket or a file that is older than the run."
    case .mixedWait(let name): "One call waits both for the timeline and for \(name)."
    case .host(let address):
      "A connection to \(address) was not made, since that is outside the run."
    case .datagram(let address): "A datagram to \(address) was not sent."
    case .outsideSocket(let address): "A socket that is not the run's was not used: \(address)."
    case .keptConnection: "A connection was used that an earlier run made, and that ended with it."
    case .portTaken(let address):
      "Real work could not be let in at \(address), since another program has taken that port."
    case .lookup(let name): "\"\(name)\" was not looked up, since that could ask a name server."
    case .program(let program): "A child process was not started: \(program)"
    case .exitTest: "An exit test was not run, since it starts a process."
    case .fork(let call): "A child process was not started with `\(call)`."
    case .signalToProcess(let signal): "A run cannot send \(signal)."
    case .systemLog: "A line was not sent to the system's log."
    case .alarm(let call): "`\(call)` was not set, since its signal would come in real time."
    case .socketCall(let call): "\(call) is not simulated for a socket."
    case .fileCall(let call): "`\(call)` is not simulated on a run's disk, and was not made."
    case .realFileOnHost(let call): "\(call) needs the real disk, and a host's is only in memory."
    case .diskLimit(let limit):
      "A run keeps what it writes in memory, and this one came to \(limit) GB."
    case .connection: "A real thread used a connection that exists only on the timeline."
    case .eventLoop: "A real thread gave work to a shared event loop while the run had it."
    case .lostEventLoop: "An earlier run left a shared event loop stuck, and this one needs it."
    case .request(let request): "\(request) was not sent, since its URLSession has no stubs."
    case .sleep(let name, let reason): "A sleep on a real clock suspended \(name), since \(reason)"
    case .delayedBlock:
      "A block was not put off with `asyncAfter`, since that would wait in real time."
    case .olderSource: "A Dispatch source that was made before the run was used in it."
    }
  }

  fileprivate var advice: String {
    let outside: String = "Wrap real work in `try await sim.outside { … }`"
    return switch self {
    case .wake, .call, .signal:
      "\(outside), or replace it with a fake. If a fixture started it, make that inside the body."
    case .thread, .datagram, .program, .fork, .signalToProcess, .systemLog, .fileCall, .diskLimit:
      "\(outside), or replace it with a fake."
    case .realFileOnHost: "Use a TCP socket, a `socketpair` or a pipe there."
    case .exitTest: "Move it out of the body, or wrap it in `try await sim.outside { … }`."
    case .runLoop: "Start the thread inside the body."
    case .earlyTask: "Make it inside the body."
    case .enqueueHook:
      "Make that call inside the body. Another test's call counts too, if it overlaps."
    case .busyStatic, .unfollowedStatic: "Statics are shared with the rest of this process."
    case .inputOutput:
      "\(outside). Read and write sources work on the sockets and pipes that the run opens."
    case .mixedWait, .host: "\(outside), or have a server listen inside the body."
    case .outsideSocket: "\(outside), or make both ends of a TCP or Unix socket inside the body."
    case .keptConnection: "Connect in each run. A pool or a static must not keep the connection."
    case .portTaken: "Run the test again, or keep other programs off the ports from 61000 up."
    case .lookup: "\(outside), or use `localhost`, a numeric address or the name of a `sim.host`."
    case .alarm: "Use a Dispatch timer or a sleep, which are on the timeline."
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
    case .delayedBlock: "Let the code take an `any DelayedDispatching`, or use `Task.sleep`."
    case .olderSource: "Make it inside the body."
    }
  }
}

@available(Stillwater 1, *)
extension Finding {
  package static func escaped(_ escape: Escape, place: Place) -> Finding {
    let parties: [Party] =
      place.addresses.isEmpty ? [] : [Party(name: "at", state: "", place: place)]
    var finding = Finding(
      .escaped, "Escaped the simulation: \(escape.message)", parties: parties,
      advice: [escape.advice] + Capture.realWorkAdvice)
    switch escape {
    case .runLoop, .earlyTask, .olderSource, .enqueueHook, .busyStatic, .unfollowedStatic,
      .eventLoop, .lostEventLoop:
      finding.isAboutFixture = true
    default: break
    }
    return finding
  }
}
