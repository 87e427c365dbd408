/// Something to read, which may be only for subscribers.
public struct Article: Equatable, Sendable {
  /// What the server knows it by.
  public let id: String
  /// Whether reading it takes a subscription.
  public let isPremium: Bool

  /// Makes an article.
  public init(id: String, isPremium: Bool = false) {
    self.id = id
    self.isPremium = isPremium
  }
}

/// The server, as the app sees it.
public protocol StoreService: Sendable {
  /// Whether the user has a subscription.
  func isSubscribed() async throws -> Bool
  /// The text of an article.
  func text(of id: String) async throws -> String
}
