import CInterpose
import Foundation
import StillwaterRuntime

/// What corelibs Foundation's `main` and `current` are inside a run.
final class MainThreadModel: ModelBase, Model {
  /// `underlyingQueue` is unowned, and `DispatchQueue.main` is a new object each time.
  private static let mainQueue: DispatchQueue = .main

  /// The real one starts each operation when the one before has ended. Sharing it would make a run
  /// wait for other tests, and a failed run would stop it for good.
  private lazy var mainOperationQueue: OperationQueue = {
    let queue = MainOperationQueue()
    queue.name = OperationQueue.main.name
    queue.maxConcurrentOperationCount = 1
    queue.underlyingQueue = Self.mainQueue
    return queue
  }()

  /// XCTest keeps its stack of waits in the thread. The real one's has the waits of real tests, and
  /// must not keep that of a run which ends half way.
  private lazy var mainThreadOfXCTest: Thread = Thread()

  /// Capture is paused, so the getters that this calls are the real ones.
  func answer(_ getter: StillwaterGetter, for caller: UInt) -> AnyObject? {
    let isOnMain = QueueIdentity(run: run).isOnMain
    switch getter {
    case .mainOperationQueue:
      return mainOperationQueue
    case .currentOperationQueue:
      let current = OperationQueue.current
      return isOnMain && current !== OperationQueue.main ? mainOperationQueue : current
    case .currentThread:
      guard isOnMain else { return Thread.current }
      return Toolchain.isInXCTest(caller) ? mainThreadOfXCTest : Thread.mainThread
    }
  }
}

/// Equal to the real main queue, which is what Foundation itself takes to be current on main.
/// Otherwise a notification posted there would wait for an observer on that same queue.
private final class MainOperationQueue: OperationQueue, @unchecked Sendable {
  private let real: OperationQueue = .main

  override var hash: Int { real.hash }

  override func isEqual(_ object: Any?) -> Bool {
    guard let other = object as? OperationQueue else { return false }
    return other === self || other === real
  }
}
