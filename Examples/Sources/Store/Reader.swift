import Observation

/// The model of the screen that shows an article.
@MainActor @Observable public final class Reader {
  /// What the screen shows.
  public enum State: Equatable, Sendable {
    case empty
    case loading
    case showing(String)
    case paywall
    case failed
  }

  /// What the screen shows now.
  public private(set) var state: State = .empty
  private let service: any StoreService

  /// Makes a reader that shows nothing.
  public init(service: any StoreService) {
    self.service = service
  }

  /// Starts to load an article. Premium text is never fetched without a subscription.
  public func open(_ article: Article) {
    state = .loading
    Task {
      state = (try? await load(article)) ?? .failed
    }
  }

  private func load(_ article: Article) async throws -> State {
    if article.isPremium, try await !service.isSubscribed() { return .paywall }
    return .showing(try await service.text(of: article.id))
  }
}
