import Foundation
import StillwaterRuntime
import Synchronization

/// One run's use of `URLSession.shared`.
@available(Stillwater 1, *)
final class SharedSessionClaim: Sendable {
  private static let all: Mutex<[SharedSessionClaim]> = Mutex([])
  private static let installation: Void = withoutCapture {
    TaskPort.addToSharedSession(SharedSessionProtocol.self)
  }

  /// Stands in for the session's own, whose cookies and credentials other tests would see.
  let configuration: URLSessionConfiguration
  /// Stands in for the session's own, which a run that stopped halfway would block for good.
  let delegateQueue: OperationQueue = OperationQueue()
  private let timeline: Timeline

  private init(timeline: Timeline, server: StubServer) {
    self.timeline = timeline
    configuration = server.makeConfiguration()
    delegateQueue.maxConcurrentOperationCount = 1
  }

  /// The newest claim of the caller's run, or the claim whose completion handler is calling.
  static var current: SharedSessionClaim? {
    let timeline: Timeline? = Timeline.enclosing
    let queue: OperationQueue? = OperationQueue.current
    return all.withLock { (all: inout [SharedSessionClaim]) in
      all.last { (claim: SharedSessionClaim) in
        claim.timeline == timeline || claim.delegateQueue === queue
      }
    }
  }

  static func add(for timeline: Timeline, server: StubServer) {
    installation
    let claim: SharedSessionClaim = SharedSessionClaim(timeline: timeline, server: server)
    // A run whose body never returned has not removed its own.
    remove { (other: Timeline) in other.hasEnded }
    all.withLock { (all: inout [SharedSessionClaim]) in all.append(claim) }
    timeline.atEnd { remove { (other: Timeline) in other == claim.timeline } }
  }

  private static func remove(where isOver: (Timeline) -> Bool) {
    // Freeing a claim may free the user's closures, which must not happen under the lock.
    let before: [SharedSessionClaim] = all.withLock { (all: inout [SharedSessionClaim]) in
      defer { all.removeAll { (claim: SharedSessionClaim) in isOver(claim.timeline) } }
      return all
    }
    withExtendedLifetime(before) {}
  }
}

/// Takes the requests of `URLSession.shared` that come from a run with a claim, and no others.
@available(Stillwater 1, *)
private final class SharedSessionProtocol: StubProtocol {
  /// With a cache, a session makes the protocol on a thread that knows nothing of the caller. So the
  /// cache is put aside from `canInit` to `takeClaim`, during which no other task can start.
  private static let cachePutAside: Mutex<URLCache?> = Mutex(nil)

  override class func canInit(with request: URLRequest) -> Bool {
    guard SharedSessionClaim.current != nil, super.canInit(with: request) else { return false }
    cachePutAside.withLock { (cache: inout URLCache?) in
      cache = URLSession.shared.configuration.urlCache ?? cache
      URLSession.shared.configuration.urlCache = nil
    }
    return true
  }

  override func takeClaim() -> SharedSessionClaim? {
    Self.cachePutAside.withLock { (cache: inout URLCache?) in
      URLSession.shared.configuration.urlCache = cache
    }
    return SharedSessionClaim.current
  }
}
