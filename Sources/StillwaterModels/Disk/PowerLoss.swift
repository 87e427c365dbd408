import StillwaterRuntime

/// Leaves a host's disk with what has been synced, and with whatever the search picks of the rest.
///
/// That is all that POSIX promises. Syncing a file keeps its contents and not its name, and syncing a folder keeps its
/// entries and not what is in those files. The default is that everything else is lost.
struct PowerLoss {
  /// Picks that are made one by one would hardly ever keep everything, or everything up to some moment.
  private enum Pattern: CaseIterable {
    case nothing, everything, upToSomeMoment, anything
    /// A file system that journals its folders, and writes the contents of files later, often leaves this.
    case namesAlone
  }

  private enum Item {
    /// An index of `UnsyncedChanges.entries`.
    case entry(Int)
    case contents(FileNode, UnsyncedWrites.Change)
    case preference(Preferences.Change)
  }

  private enum Fate {
    case lost
    case kept
    /// With what is left of the write, and the words for that.
    case torn([UnsyncedWrites.Change], String)
  }

  private static let sectorSize: Int = 512
  private static let mostNamed: Int = 4

  private let disk: Disk
  private let unsynced: UnsyncedChanges
  private var run: RunHandle { disk.run }

  init?(of disk: Disk) {
    guard let unsynced = disk.unsynced else { return nil }
    (self.disk, self.unsynced) = (disk, unsynced)
  }

  func perform(on host: Host) {
    let items = pendingItems()
    let outcomes = Array(zip(items, chooseFates(of: items)))
    describe(outcomes, on: host)
    var contents: [ObjectIdentifier: [UInt8]] = [:]
    for (item, fate) in outcomes {
      switch (item, fate) {
      case (_, .lost): break
      case (.entry(let index), _): unsynced.entries[index].isSynced = true
      case (.preference(let change), _): disk.preferences.keep(change)
      case (.contents(let node, let change), _):
        let changes = if case .torn(let parts, _) = fate { parts } else { [change] }
        for part in changes {
          part.apply(to: &contents[ObjectIdentifier(node), default: node.unsynced?.synced ?? []])
        }
      }
    }
    for node in disk.nodes {
      guard let writes = node.unsynced, !writes.changes.isEmpty else { continue }
      node.store?.replaceContents(with: contents[ObjectIdentifier(node)] ?? writes.synced)
      writes.sync(node)
    }
    let entries = exchange(&unsynced.entries, with: [])
    for step in entries.flatMap(\.steps).reversed() { step.undo() }
    for step in entries.filter(\.isSynced).flatMap(\.steps) { step.perform() }
    disk.preferences.dropUnsynced()
  }

  /// In the order that they were made.
  private func pendingItems() -> [Item] {
    var items = unsynced.entries.enumerated().filter { !$1.isSynced }.map {
      ($1.number, Item.entry($0))
    }
    let named = Set(
      unsynced.entries.flatMap(\.steps).flatMap { [$0.old, $0.new] }.compactMap {
        $0.map(ObjectIdentifier.init)
      })
    // Nothing can bring back a file whose removal has been synced.
    for node in disk.nodes where !node.isRemoved || named.contains(ObjectIdentifier(node)) {
      guard let writes = node.unsynced, let store = node.store else { continue }
      writes.addUnseenChanges(to: store.contents(), numbering: unsynced.nextNumber)
      items += writes.changes.map { ($0.number, .contents(node, $0.change)) }
    }
    items += disk.preferences.unsynced.map { ($0.number, .preference($0)) }
    return items.sorted { $0.0 < $1.0 }.map(\.1)
  }

  private func chooseFates(of items: [Item]) -> [Fate] {
    guard !items.isEmpty else { return [] }
    switch Pattern.allCases[run.chooseValue(count: Pattern.allCases.count)] {
    case .nothing: return items.map { _ in .lost }
    case .everything: return items.map { _ in .kept }
    case .namesAlone: return items.map { if case .entry = $0 { .kept } else { .lost } }
    case .anything: return items.map(chooseFate)
    case .upToSomeMoment:
      let last = run.chooseValue(count: items.count)
      return items.enumerated().map { $0 < last ? .kept : $0 == last ? chooseFate(of: $1) : .lost }
    }
  }

  private func chooseFate(of item: Item) -> Fate {
    guard case .contents(_, .write(let bytes, let offset)) = item, bytes.count > 1 else {
      return run.chooseValue(count: 2) == 0 ? .lost : .kept
    }
    let way = run.chooseValue(count: 3)
    guard way == 2 else { return way == 0 ? .lost : .kept }
    let sectorEnd = Self.sectorSize - offset % Self.sectorSize
    let cuts = [bytes.count / 2, 1, bytes.count - 1, sectorEnd].filter { $0 < bytes.count }
    let cut = cuts[run.chooseValue(count: cuts.count)]
    let (head, tail) = (Array(bytes[..<cut]), Array(bytes[cut...]))
    // An empty write at its end leaves the file as long as if all had been written.
    let length = UnsyncedWrites.Change.write([], at: offset + bytes.count)
    return switch run.chooseValue(count: 3) {
    case 0: .torn([.write(head, at: offset)], "only the first \(cut)")
    case 1:
      .torn([.write(head, at: offset), length], "the file's new length, but only the first \(cut)")
    default: .torn([.write(tail, at: offset + cut)], "only the last \(tail.count)")
    }
  }

  // MARK: - For the report

  private func describe(_ outcomes: [(Item, Fate)], on host: Host) {
    guard !outcomes.isEmpty else { return }
    run.noteDamage(
      {
        var (lost, kept): ([String], [String]) = ([], [])
        for (item, fate) in outcomes {
          switch fate {
          case .lost: lost.append(name(of: item))
          case .kept: kept.append(name(of: item))
          case .torn(_, let part): kept.insert("\(part) of \(name(of: item))", at: 0)
          }
        }
        let clauses = [("loses", lost), ("keeps", kept)].filter { !$1.isEmpty }.map { verb, names in
          let rest = names.count > Self.mostNamed ? ["\(names.count - Self.mostNamed) more"] : []
          return "\(verb) \(listed(names.prefix(Self.mostNamed) + rest))"
        }
        return "had not synced everything, and \(clauses.joined(separator: ", but "))"
      }(), to: host)
  }

  private func name(of item: Item) -> String {
    switch item {
    case .entry(let index): unsynced.entries[index].name()
    case .preference(let change): "the default \"\(change.key.name)\""
    case .contents(let node, .resize(let size)):
      "the \(size == 0 ? "emptying" : "resizing") of \(node.name)"
    case .contents(let node, .write(let bytes, _)):
      "the \(counted(bytes.count, "byte")) written to \(node.name)"
    }
  }
}
