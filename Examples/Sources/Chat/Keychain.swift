import Foundation

/// The server takes each refresh token once.
package struct Tokens: Codable, Equatable, Sendable {
  package let access: String
  package let refresh: String

  package init(access: String, refresh: String) {
    self.access = access
    self.refresh = refresh
  }
}

/// Stands for the system's secure storage, which holds only bytes.
package struct Keychain: Sendable {
  private actor Item {
    private(set) var bytes: Data

    init(bytes: Data) {
      self.bytes = bytes
    }

    func write(_ bytes: Data) {
      self.bytes = bytes
    }
  }

  private let item: Item

  package init(holding tokens: Tokens) throws {
    item = Item(bytes: try JSONEncoder().encode(tokens))
  }

  func load() async throws -> Tokens {
    try JSONDecoder().decode(Tokens.self, from: await item.bytes)
  }

  func save(_ tokens: Tokens) async throws {
    await item.write(try JSONEncoder().encode(tokens))
  }
}
