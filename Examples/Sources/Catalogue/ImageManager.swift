import Foundation
import StillwaterDispatch
import Synchronization

/// What a view has to show for an item.
public enum Picture: Equatable, Sendable {
  /// The image is on its way.
  case placeholder
  /// The image itself.
  case image(Data)
  /// The image could not be fetched. Asking again tries again.
  case broken
}

/// Hands out images, and fetches each one once however many views ask for it.
public final class ImageManager: Sendable {
  /// Replaces a placeholder.
  public typealias Update = @Sendable (Picture) -> Void

  private enum Entry {
    case loading([Update])
    case loaded(Data)
  }

  private let api: any CatalogueAPI
  private let queue: any Dispatching
  private let entries: Mutex<[URL: Entry]> = Mutex([:])

  /// Makes a manager that calls its updates on `queue`.
  public init(api: any CatalogueAPI, queue: any Dispatching) {
    self.api = api
    self.queue = queue
  }

  /// Returns the image if it is here. If not, returns a placeholder and calls `update` later.
  public func picture(for item: Item, update: @escaping Update) -> Picture {
    // Looking and joining are one step, or two callers could both find that nothing is loading.
    let before: Entry? = entries.withLock { (entries: inout [URL: Entry]) in
      let before: Entry? = entries[item.image]
      switch before {
      case nil: entries[item.image] = .loading([update])
      case .loading(let updates): entries[item.image] = .loading(updates + [update])
      case .loaded: break
      }
      return before
    }
    if case .loaded(let data) = before { return .image(data) }
    if before == nil {
      api.fetchImage(at: item.image, on: queue) { [self] (result: Result<Data, any Error>) in
        finish(item.image, with: try? result.get())
      }
    }
    return .placeholder
  }

  private func finish(_ url: URL, with data: Data?) {
    let before: Entry? = entries.withLock { (entries: inout [URL: Entry]) in
      defer { entries[url] = data.map(Entry.loaded) }
      return entries[url]
    }
    guard case .loading(let updates) = before else { return }
    for update: Update in updates {
      update(data.map(Picture.image) ?? .broken)
    }
  }
}
