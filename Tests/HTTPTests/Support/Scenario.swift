import StillwaterHTTP
import TestSupport
import Testing

/// An app's use of a session, and the server that it talks to.
struct Scenario: CustomTestStringConvertible {
  struct App {
    let configuration: URLSessionConfiguration
    let url: @Sendable (String) -> URL

    func session(_ delegate: Delegate? = nil) -> URLSession {
      URLSession(configuration: configuration, delegate: delegate, delegateQueue: nil)
    }

    func request(
      _ method: String = "GET", _ path: String = "/a", body: String? = nil,
      headers: [String: String] = [:]
    ) -> URLRequest {
      HTTPTests.request(method, url(path), body: body, headers: headers)
    }
  }

  let testDescription: String
  /// What the app must see, so that two sides which are wrong alike do not pass.
  let expected: String
  let reply: @Sendable (Received) -> Canned
  let app: @Sendable (App) async throws -> String

  init(
    _ name: String, sees expected: String,
    reply: @escaping @Sendable (Received) -> Canned,
    app: @escaping @Sendable (App) async throws -> String = {
      await $0.session().fetch($0.request())
    }
  ) {
    testDescription = name
    self.expected = expected
    self.reply = reply
    self.app = app
  }

  init(_ name: String, sees expected: String, app: @escaping @Sendable (App) async throws -> String)
  {
    self.init(name, sees: expected, reply: { _ in Canned(body: "hello") }, app: app)
  }

  /// A server that gives `first` for `/a`, and echoes the method elsewhere.
  static func first(_ first: Canned) -> @Sendable (Received) -> Canned {
    { $0.target == "/a" ? first : Canned(body: "\($0.method) \($0.target)") }
  }

  /// A server that wants the user "ann" with the password "secret".
  @Sendable static func guarded(_ request: Received) -> Canned {
    if request.headers["authorization"] == "Basic YW5uOnNlY3JldA==" { return Canned(body: "in") }
    return Canned(status: 401, headers: [("WWW-Authenticate", #"Basic realm="vault""#)], body: "no")
  }
}
