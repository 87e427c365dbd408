import Foundation
import Synchronization

/// Takes the requests of `URLSession.shared` that come from a run with a claim, and no others.
@available(Stillwater 1, *)
final class SharedSessionProtocol: StubProtocol {
  /// With a cache, a session makes the protocol on a thread that knows nothing of the caller. So the
  /// cache is put aside from `canInit` to `takeClaim`, during which no other task can start.
  private static let cachePutAside: Mutex<URLCache?> = Mutex(nil)

  private static var claim: SessionClaim? { .current(in: .sharedSession, .allSessions) }

  override class func canInit(with request: URLRequest) -> Bool {
    // `sim.outside` reaches the real thing, unless the test has asked for this very session.
    let isMeant: Bool = Timeline.current != nil || SessionClaim.current(in: .sharedSession) != nil
    guard isMeant, claim != nil, super.canInit(with: request) else { return false }
    cachePutAside.withLock { (cache: inout URLCache?) in
      cache = URLSession.shared.configuration.urlCache ?? cache
      URLSession.shared.configuration.urlCache = nil
    }
    return true
  }

  override func takeClaim() -> SessionClaim? {
    Self.cachePutAside.withLock { (cache: inout URLCache?) in
      URLSession.shared.configuration.urlCache = cache
    }
    return Self.claim
  }
}
