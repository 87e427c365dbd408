import Synchronization

/// A list that any thread can add to.
package final class Log<Entry: Sendable>: Sendable {
  private let storage = Mutex<[Entry]>([])

  package init() {}

  package var entries: [Entry] { storage.withLock { $0 } }

  package func add(_ entry: Entry) {
    storage.withLock { $0.append(entry) }
  }
}

extension Log<String> {
  package var text: String { entries.joined() }
}
