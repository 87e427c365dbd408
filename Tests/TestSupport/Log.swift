import Synchronization

/// A list that any thread can add to.
package final class Log<Entry: Sendable>: Sendable {
  private let storage = Mutex<[Entry]>([])
  private let isOpen: @Sendable () -> Bool

  package init(while isOpen: @escaping @Sendable () -> Bool = { true }) {
    self.isOpen = isOpen
  }

  package var entries: [Entry] { storage.withLock { $0 } }

  package func add(_ entry: Entry) {
    if isOpen() { storage.withLock { $0.append(entry) } }
  }
}

extension Log<String> {
  package var text: String { entries.joined() }
}
