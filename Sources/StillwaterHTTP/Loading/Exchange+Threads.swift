import Foundation

// How an exchange gets between the timeline and the session's queues.
//
// Where Dispatch is captured, those queues are on the timeline already. Elsewhere they are real
// threads. So that a run stays repeatable there, it ignores their calls, looks at the task whenever
// it is idle, and enters the task's queue from its own steps.
@available(Stillwater 1, *)
extension Exchange {
  /// The exchange's timeline, if the session's queues are not on it.
  private var timelineBesideRealQueues: Timeline? { Timeline.controlsDispatch ? nil : timeline }

  func begin() {
    guard let timeline: Timeline = timelineBesideRealQueues else {
      return port.keepHandlerOffQueue()
    }
    // Here a reply and a cancel are steps on one thread, and cannot wait for each other.
    server.noteUse(by: timeline)
    port.callbackQueue = ForwardingQueue(to: port.delegateQueue, wrap: timeline.adoptTasks)
    schedule { [self] in
      proceed {}
      timeline.whenIdle { [self] in
        if isBehindTask { proceed(after: .zero) {} }
        return !isFinished
      }
    }
  }

  /// Called on the task's queue, when the session starts or stops loading.
  func taskDidChange() {
    if timelineBesideRealQueues == nil { catchUpWithTask() }
  }

  func enterTaskQueue(_ work: @escaping @Sendable () -> Void) {
    guard let timeline: Timeline = timelineBesideRealQueues else {
      return port.queue.async(execute: work)
    }
    let endHold: @Sendable () -> Void = timeline.beginRealWork()
    port.queue.sync(execute: work)
    // The hold lasts until the session has called what `work` gave it to call.
    if port.delegateQueue.maxConcurrentOperationCount == 1 {
      port.delegateQueue.addOperation(endHold)
    } else {
      port.delegateQueue.addBarrierBlock(endHold)
    }
  }
}
