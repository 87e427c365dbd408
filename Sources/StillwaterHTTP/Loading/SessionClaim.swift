import Foundation
import StillwaterRuntime
import Synchronization

/// One run's use of sessions that were not made from the stubs' configuration.
@available(Stillwater 1, *)
final class SessionClaim: Sendable {
  enum Scope {
    case sharedSession
    case allSessions
    /// Only requests to a server that listens in the run. There are no stubs behind this.
    case localServers
  }

  private static let all: Mutex<[SessionClaim]> = Mutex([])
  private static let installation: Void = withoutCapture {
    TaskPort.addToSharedSession(SharedSessionProtocol.self)
  }

  let server: StubServer
  /// Stands in for the shared session's own, which a run that stopped halfway would block for good.
  let delegateQueue: OperationQueue = OperationQueue()
  private let scope: Scope
  private let timeline: Timeline
  private let own: URLSessionConfiguration

  private init(_ scope: Scope, timeline: Timeline, server: StubServer) {
    (self.scope, self.timeline, self.server) = (scope, timeline, server)
    own = server.makeConfiguration()
    delegateQueue.maxConcurrentOperationCount = 1
  }

  /// The newest such claim of the caller's run, or the claim whose completion handler is calling.
  static func current(in scopes: Scope...) -> SessionClaim? {
    let timeline: Timeline? = Timeline.enclosing
    let queue: OperationQueue? = OperationQueue.current
    return all.withLock { (all: inout [SessionClaim]) in
      all.last { (claim: SessionClaim) in
        scopes.contains(claim.scope)
          && (claim.timeline == timeline || claim.delegateQueue === queue)
      }
    }
  }

  @discardableResult
  static func add(_ scope: Scope, for timeline: Timeline, server: StubServer) -> SessionClaim {
    if scope != .localServers { installation }
    let claim: SessionClaim = SessionClaim(scope, timeline: timeline, server: server)
    // A run whose body never returned has not removed its own.
    remove { (other: Timeline) in other.hasEnded }
    all.withLock { (all: inout [SessionClaim]) in all.append(claim) }
    timeline.atEnd { remove { (other: Timeline) in other == claim.timeline } }
    return claim
  }

  /// The session's own, but with no cookies or credentials that other tests would see.
  func configuration(for session: URLSession) -> URLSessionConfiguration {
    guard session !== URLSession.shared,
      let copy: URLSessionConfiguration = session.configuration.copy() as? URLSessionConfiguration
    else { return own }
    if copy.httpCookieStorage === HTTPCookieStorage.shared {
      copy.httpCookieStorage = own.httpCookieStorage
    }
    if copy.urlCredentialStorage === URLCredentialStorage.shared {
      copy.urlCredentialStorage = own.urlCredentialStorage
    }
    return copy
  }

  private static func remove(where isOver: (Timeline) -> Bool) {
    // Freeing a claim may free the user's closures, which must not happen under the lock.
    let before: [SessionClaim] = all.withLock { (all: inout [SessionClaim]) in
      defer { all.removeAll { (claim: SessionClaim) in isOver(claim.timeline) } }
      return all
    }
    withExtendedLifetime(before) {}
  }
}
