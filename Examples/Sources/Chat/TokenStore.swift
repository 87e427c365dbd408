/// Hands out the access token, and refreshes it once however many requests find that it has expired.
actor TokenStore {
  private let keychain: Keychain
  private let transport: Transport
  private let bug: PlantedBug?
  private var refresh: Task<Tokens, any Error>?

  init(keychain: Keychain, transport: Transport, bug: PlantedBug?) {
    self.keychain = keychain
    self.transport = transport
    self.bug = bug
  }

  func accessToken() async throws -> String {
    try await keychain.load().access
  }

  func accessToken(replacing expired: String) async throws -> String {
    if let refresh { return try await refresh.value.access }
    let task = Task { try await renew(expired) }
    refresh = task
    if bug == .refreshEndsEarly {
      let tokens = try await task.value
      refresh = nil
      try await keychain.save(tokens)
      return tokens.access
    } else {
      // Until the new tokens are saved, another refresh would load the old ones.
      defer { refresh = nil }
      let tokens = try await task.value
      try await keychain.save(tokens)
      return tokens.access
    }
  }

  private func renew(_ expired: String) async throws -> Tokens {
    let stored = try await keychain.load()
    guard stored.access == expired else { return stored }
    do {
      return try await transport.send("POST", "/token", body: stored.refresh, token: nil)
    } catch ChatError.unauthorized {
      throw ChatError.signedOut
    }
  }
}
