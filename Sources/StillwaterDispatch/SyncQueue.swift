import Dispatch

/// Runs work on a Dispatch queue, and returns when it is done.
///
/// Work dispatched from the queue itself runs in the call, where a plain `sync` would deadlock.
public struct SyncQueue: Dispatching {
  /// The main queue.
  public static let main: SyncQueue = SyncQueue(queue: .main)
  /// The global queue of default quality of service.
  public static let global: SyncQueue = SyncQueue(queue: .global())
  /// The global queue of background quality of service.
  public static let background: SyncQueue = SyncQueue(queue: .global(qos: .background))

  private let queue: DispatchQueue
  private let marker: Marker

  /// Wraps `queue`.
  public init(queue: DispatchQueue) {
    self.queue = queue
    marker = Marker(queue: queue)
  }

  /// Runs `work` on the queue, and waits for it.
  public func dispatch(_ work: @escaping @Sendable () -> Void) {
    if marker.isCurrent {
      work()
    } else {
      queue.sync(execute: work)
    }
  }
}

/// Marks a queue for as long as it lives, so that code can tell that it is running there.
private final class Marker: Sendable {
  private let key: DispatchSpecificKey<Bool> = DispatchSpecificKey()
  private let queue: DispatchQueue

  init(queue: DispatchQueue) {
    self.queue = queue
    queue.setSpecific(key: key, value: true)
  }

  deinit {
    queue.setSpecific(key: key, value: nil)
  }

  var isCurrent: Bool {
    DispatchQueue.getSpecific(key: key) == true
  }
}
