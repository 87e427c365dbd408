/// Hands out an access token, and refreshes it when there is none.
public actor TokenStore {
  private let refresh: @Sendable () async throws -> String
  private var token: String?
  private var refreshing: Task<String, any Error>?

  /// Makes a store that has no token yet.
  public init(refresh: @escaping @Sendable () async throws -> String) {
    self.refresh = refresh
  }

  /// Has a race: a second caller sees no token while the first is still waiting for one.
  public func racyToken() async throws -> String {
    if let token { return token }
    let fresh: String = try await refresh()
    token = fresh
    return fresh
  }

  /// The fix: callers share the refresh that is in flight.
  public func validToken() async throws -> String {
    if let token { return token }
    let task: Task<String, any Error> = refreshing ?? Task { try await refresh() }
    refreshing = task
    defer { refreshing = nil }
    let fresh: String = try await task.value
    token = fresh
    return fresh
  }
}
