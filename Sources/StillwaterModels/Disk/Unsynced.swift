/// The changes to a host's folders that a power loss may undo.
final class UnsyncedChanges {
  /// What one call did.
  struct EntryChange {
    /// Orders it among all the changes of the disk.
    let number: Int
    let steps: [EntryStep]
    let name: () -> String
    var isSynced: Bool = false
  }

  /// Oldest first. One that has been synced stays while an older one has not, so that all can be undone in order.
  var entries: [EntryChange] = []
  private var count: Int = 0

  func nextNumber() -> Int {
    count += 1
    return count
  }

  func add(_ steps: [EntryStep], named name: @escaping () -> String) {
    entries.append(EntryChange(number: nextNumber(), steps: steps, name: name))
  }

  func sync(entriesOf folder: FileNode) {
    for index in entries.indices
    where entries[index].steps.contains(where: { $0.folder === folder }) {
      entries[index].isSynced = true
    }
    entries = Array(entries.drop(while: \.isSynced))
  }
}

/// The contents of a host's file as they were last synced, and what has been done to them since.
final class UnsyncedWrites {
  enum Change {
    case write([UInt8], at: Int)
    case resize(Int)

    func apply(to contents: inout [UInt8]) {
      switch self {
      case .resize(let size):
        contents =
          Array(contents.prefix(size)) + repeatElement(0, count: max(0, size - contents.count))
      case .write(let bytes, let offset):
        contents += repeatElement(0, count: max(0, offset + bytes.count - contents.count))
        contents.replaceSubrange(offset..<offset + bytes.count, with: bytes)
      }
    }
  }

  private static let pageSize: Int = 4_096

  private(set) var synced: [UInt8]
  private(set) var changes: [(number: Int, change: Change)] = []

  init(over contents: [UInt8]) {
    synced = contents
  }

  func add(_ change: Change, numbered number: Int) {
    changes.append((number, change))
  }

  func sync(_ node: FileNode) {
    (synced, changes) = (node.store?.contents() ?? [], [])
  }

  /// Adds what has got into the file by no call that we see, as through a mapping. The system writes that page by page.
  func addUnseenChanges(to contents: [UInt8], numbering nextNumber: () -> Int) {
    var known = synced
    for (_, change) in changes { change.apply(to: &known) }
    guard known != contents else { return }
    if known.count != contents.count { add(.resize(contents.count), numbered: nextNumber()) }
    Change.resize(contents.count).apply(to: &known)
    for start in stride(from: 0, to: contents.count, by: Self.pageSize) {
      let page = start..<min(start + Self.pageSize, contents.count)
      if known[page] != contents[page] {
        add(.write(Array(contents[page]), at: start), numbered: nextNumber())
      }
    }
  }
}
