import Foundation
import StillwaterRuntime

/// Takes the requests that `RequestGuard` keeps from a session's own protocols, if the run has
/// something to answer them with. That finds this class by its name.
@available(Stillwater 1, *)
final class RunProtocol: StubProtocol, RequestTaker {
  static func register() {
    _ = URLProtocol.registerClass(self)
  }

  static func takesRequest(to url: URL?) -> Bool {
    guard let timeline: Timeline = .current else { return false }
    return SessionClaim.current(in: .allSessions) != nil
      || LocalServer(at: url, in: timeline) != nil
  }

  override class func canInit(with request: URLRequest) -> Bool {
    takesRequest(to: request.url) && super.canInit(with: request)
  }

  override func takeClaim() -> SessionClaim? {
    SessionClaim.current(in: .allSessions) ?? SessionClaim.current(in: .localServers)
      ?? Timeline.current.map { (timeline: Timeline) in
        SessionClaim.add(
          .localServers, for: timeline, server: StubServer(at: timeline.settings.location))
      }
  }
}
