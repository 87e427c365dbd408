import Chat
import StillwaterHTTP

/// A server whose first access token has expired, and that is busy when the first message comes.
actor FakeServer {
  static let address = URL(string: "https://chat.test")!
  static let firstTokens = Tokens(access: "expired", refresh: "refresh-0")

  private(set) var messages: [Message] = []
  private var generation = 0
  private var isBusy = true

  init(behind http: HTTPStubs) {
    http.stub(.post("/token")) { try await self.refresh($0) }
    http.stub(.get("/messages")) { try await self.list($0) }
    http.stub(.post("/messages")) { try await self.accept($0) }
  }

  private func refresh(_ request: StubRequest) throws -> StubResponse {
    let token = try JSONDecoder().decode(String.self, from: request.body)
    guard token == "refresh-\(generation)" else { return .status(401) }
    generation += 1
    return try .json(Tokens(access: "access-\(generation)", refresh: "refresh-\(generation)"))
  }

  private func list(_ request: StubRequest) throws -> StubResponse {
    try isAuthorized(request) ? .json(messages) : .status(401)
  }

  private func accept(_ request: StubRequest) throws -> StubResponse {
    guard isAuthorized(request) else { return .status(401) }
    defer { isBusy = false }
    guard !isBusy else { return .status(503) }
    let message = try JSONDecoder().decode(Message.self, from: request.body)
    messages.append(message)
    return try .json(message)
  }

  private func isAuthorized(_ request: StubRequest) -> Bool {
    request.headers["Authorization"] == "access-\(generation)"
  }
}
