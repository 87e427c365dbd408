public actor Session {
  public private(set) var token: String? = "old"

  public init() {}

  public func signOut() { token = nil }

  public func refresh() async {
    guard token != nil else { return }
    await Task.yield()  // Asks the server.
    token = "new"
  }
}
