actor Session {
  private(set) var token: String? = "old"

  func signOut() { token = nil }

  func refresh() async {
    guard token != nil else { return }
    await Task.yield()  // Asks the server.
    token = "new"
  }
}
