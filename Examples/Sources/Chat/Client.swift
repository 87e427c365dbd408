/// The server's API. It refreshes an expired token, and retries while the server is busy.
struct Client: Sendable {
  private static let attemptLimit: Int = 4

  let transport: Transport
  let tokens: TokenStore

  func history() async throws -> [Message] {
    try await retrying { try await call("GET", "/messages", body: nil) }
  }

  func post(_ message: Message) async throws -> Message {
    try await retrying { try await call("POST", "/messages", body: message) }
  }

  private func call<Reply: Decodable>(_ method: String, _ path: String, body: Message?)
    async throws -> Reply
  {
    let token = try await tokens.accessToken()
    do {
      return try await transport.send(method, path, body: body, token: token)
    } catch ChatError.unauthorized {
      let fresh = try await tokens.accessToken(replacing: token)
      return try await transport.send(method, path, body: body, token: fresh)
    }
  }

  private func retrying<Reply>(_ attempt: () async throws -> Reply) async throws -> Reply {
    for count in 1..<Self.attemptLimit {
      do {
        return try await attempt()
      } catch ChatError.status(503) {
        // The jitter keeps clients that failed together from coming back together.
        try await Task.sleep(for: .seconds(Double(1 << count) * .random(in: 0.5...1)))
      }
    }
    return try await attempt()
  }
}
