import Foundation

/// One picture in the catalogue.
public struct Item: Codable, Equatable, Sendable {
  /// What tells it from the others.
  public let id: Int
  /// Its caption.
  public let title: String
  /// Where its image is.
  public let image: URL

  /// Makes an item.
  public init(id: Int, title: String, image: URL) {
    self.id = id
    self.title = title
    self.image = image
  }
}

/// The model: the items that the app knows of. Nothing in it is asynchronous.
public struct CatalogueStore: Sendable {
  private var itemsByID: [Int: Item] = [:]

  /// Makes an empty store.
  public init() {}

  /// Every item, by title.
  public var items: [Item] {
    itemsByID.values.sorted { (left: Item, right: Item) in
      (left.title, left.id) < (right.title, right.id)
    }
  }

  /// Adds `items`, each in place of any item with its ID.
  public mutating func merge(_ items: [Item]) {
    for item: Item in items {
      itemsByID[item.id] = item
    }
  }

  /// The items whose titles contain `text`, in any letter case.
  public func items(matching text: String) -> [Item] {
    items.filter { (item: Item) in item.title.lowercased().contains(text.lowercased()) }
  }
}
