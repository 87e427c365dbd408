import Foundation

/// A way to have a queue perform work.
enum HandOver: CaseIterable {
  case block, after, timer, source, operation
  /// These three also mark: before a group is left, while the queue is suspended, and in a work item
  /// that may have been cancelled.
  case notify, resume, workItem

  /// The others cannot make a barrier.
  var takesFlags: Bool { self == .block || self == .resume }

  func give(
    _ work: @escaping @Sendable () -> Void, to queue: DispatchQueue, flags: DispatchWorkItemFlags,
    by soon: DispatchTime, mark: @escaping @Sendable () -> Void
  ) {
    switch self {
    case .block:
      queue.async(flags: flags, execute: work)
    case .after:
      queue.asyncAfter(deadline: soon, execute: work)
    case .timer:
      let timer = DispatchSource.makeTimerSource(queue: queue)
      timer.schedule(deadline: soon)
      Self.activate(timer, toPerform: work)
    case .source:
      let source = DispatchSource.makeUserDataAddSource(queue: queue)
      Self.activate(source, toPerform: work)
      source.add(data: 1)
    case .operation:
      let operations = OperationQueue()
      operations.underlyingQueue = queue
      operations.addOperation(work)
    case .notify:
      let group = DispatchGroup()
      DispatchQueue.global().async(group: group, execute: mark)
      group.notify(queue: queue, execute: work)
    case .resume:
      queue.suspend()
      queue.async(flags: flags, execute: work)
      mark()
      queue.resume()
    case .workItem:
      let item = DispatchWorkItem(block: mark)
      item.notify(queue: queue, execute: work)
      DispatchQueue.global().async(execute: item)
      item.cancel()
    }
  }

  private static func activate(
    _ source: any DispatchSourceProtocol, toPerform work: @escaping @Sendable () -> Void
  ) {
    source.setEventHandler {
      source.cancel()
      work()
    }
    source.activate()
  }
}
