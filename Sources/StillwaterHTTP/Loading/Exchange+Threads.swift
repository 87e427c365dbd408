import Foundation
import Synchronization

// How an exchange gets between the timeline and the session's queues.
#if INTERPOSED
  // The session's queues are on the timeline already.
  @available(Stillwater 1, *)
  extension Exchange {
    static func run(sendingTo server: StubServer) -> Run? {
      Run.current
    }

    static func expect(_ request: URLRequest) {}

    static func stopExpecting(_ request: URLRequest, in run: Run?) {}

    static func run(expecting request: URLRequest) -> Run? { nil }

    func begin() {
      port.keepHandlerOffQueue()
    }

    /// Called on the task's queue, when the session starts or stops loading.
    func taskDidChange() {
      catchUpWithTask()
    }

    func enterTaskQueue(_ work: @escaping @Sendable () -> Void) {
      port.queue.async(execute: work)
    }
  }
#else
  // The session's queues are real threads. So that a run stays repeatable, it ignores their calls,
  // looks at the task whenever it is idle, and enters the task's queue from its own steps.
  @available(Stillwater 1, *)
  extension Exchange {
    /// A task that a run has resumed, and whose protocol the session has yet to make.
    private struct Expected {
      let run: Run
      let request: URLRequest
      let endHold: @Sendable () -> Void
    }

    private static let expected: Mutex<[Expected]> = Mutex([])

    /// The calling run, or else the one that a session's thread is working for.
    static func run(sendingTo server: StubServer) -> Run? {
      Run.enclosing == nil ? server.activeRun : Run.current
    }

    /// Keeps the clock still while a session that has a cache looks into it on another thread.
    static func expect(_ request: URLRequest) {
      guard let run: Run = Run.current else { return }
      let entry: Expected = Expected(run: run, request: request, endHold: run.beginRealWork())
      expected.withLock { (all: inout [Expected]) in all.append(entry) }
    }

    static func stopExpecting(_ request: URLRequest, in run: Run?) {
      let entry: Expected? = expected.withLock { (all: inout [Expected]) in
        let index: Int? = all.firstIndex { (entry: Expected) in
          entry.run === run && entry.request == request
        }
        return index.map { (index: Int) in all.remove(at: index) }
      }
      entry?.endHold()
    }

    /// For a request whose stubs cannot be found, and so neither its run.
    static func run(expecting request: URLRequest) -> Run? {
      expected.withLock { (all: inout [Expected]) in
        all.last { (entry: Expected) in entry.request == request && !entry.run.hasEnded }?.run
      }
    }

    func begin() {
      // In a run, a reply and a cancel are steps on one thread, and cannot wait for each other.
      guard let run else { return port.keepHandlerOffQueue() }
      server.noteUse(by: run)
      port.callbackQueue = ForwardingQueue(to: port.delegateQueue, wrap: run.adoptTasks)
      schedule { [self] in
        proceed {}
        run.whenIdle { [self] in
          if isBehindTask { proceed(after: .zero) {} }
          return !isFinished
        }
      }
    }

    /// Called on the task's queue, when the session starts or stops loading.
    func taskDidChange() {
      if run == nil { catchUpWithTask() }
    }

    func enterTaskQueue(_ work: @escaping @Sendable () -> Void) {
      guard let run else { return port.queue.async(execute: work) }
      let endHold: @Sendable () -> Void = run.beginRealWork()
      port.queue.sync(execute: work)
      // The hold lasts until the session has called what `work` gave it to call.
      if port.delegateQueue.maxConcurrentOperationCount == 1 {
        port.delegateQueue.addOperation(endHold)
      } else {
        port.delegateQueue.addBarrierBlock(endHold)
      }
    }
  }
#endif
