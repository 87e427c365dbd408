#if INTERPOSED
  import CInterpose
  import Foundation

  // What Foundation's `main` and `current` are inside a run. Capture is paused, so here they are real.
  extension DispatchModel {
    func answer(_ getter: StillwaterGetter) -> AnyObject? {
      let isOnMain: Bool = run.isOn(stillwater_main_queue())
      switch getter {
      case .mainOperationQueue:
        return ownMainOperationQueue()
      case .currentOperationQueue:
        let current: OperationQueue? = OperationQueue.current
        return isOnMain && current !== OperationQueue.main ? ownMainOperationQueue() : current
      case .currentThread:
        return isOnMain ? Thread.mainThread : Thread.current
      }
    }

    /// The real one starts each operation when the one before has ended. Sharing it would make a run
    /// wait for other tests, and a failed run would stop it for good.
    private func ownMainOperationQueue() -> OperationQueue {
      if let mainOperationQueue { return mainOperationQueue }
      let queue: OperationQueue = MainOperationQueue()
      queue.name = OperationQueue.main.name
      queue.maxConcurrentOperationCount = 1
      queue.underlyingQueue = Self.mainQueue
      mainOperationQueue = queue
      return queue
    }

    /// `underlyingQueue` is unowned, and `DispatchQueue.main` is a new object each time.
    private static let mainQueue: DispatchQueue = .main
  }

  /// Equal to the real main queue, which is what Foundation itself takes to be current on main.
  /// Otherwise a notification posted there would wait for an observer on that same queue.
  private final class MainOperationQueue: OperationQueue, @unchecked Sendable {
    private let real: OperationQueue = .main

    override var hash: Int { real.hash }

    override func isEqual(_ object: Any?) -> Bool {
      guard let other: OperationQueue = object as? OperationQueue else { return false }
      return other === self || other === real
    }
  }
#endif
