/// Searches once the user has stopped typing for 300 ms.
@MainActor public final class SearchModel {
  private let search: @Sendable (String) async throws -> [String]
  private var pending: Task<Void, any Error>?

  /// The results of the latest search.
  public private(set) var results: [String] = []

  /// Makes a model that gets its results from `search`.
  public init(search: @escaping @Sendable (String) async throws -> [String]) {
    self.search = search
  }

  /// Call this on every keystroke.
  public func type(_ query: String) {
    pending?.cancel()
    pending = Task {
      try await Task.sleep(for: .milliseconds(300))
      let found: [String] = try await search(query)
      try Task.checkCancellation()
      results = found
    }
  }
}
