import CInterpose
import Glibc
import StillwaterRuntime
import StillwaterSearch
import Synchronization

/// The files as the test, or one host, sees them: the real ones, under a layer of its own changes.
final class Disk {
  private static let mountCount: Atomic<UInt> = Atomic(0)
  /// The numbers of the run's own files begin above any real one's.
  private static let firstNumber: ino_t = 1 << 48

  let run: RunHandle
  let preferences: Preferences = Preferences()
  /// Only a host can lose power, so only its disk remembers what has not been synced.
  let unsynced: UnsyncedChanges?
  private(set) var root: FileNode
  /// `nil` while it is the process's.
  var currentFolder: FileNode?
  private(set) var nodes: [FileNode]
  /// Whether any call has been made that could have changed it.
  var isChanged: Bool = false
  /// What the call in progress has used, if a search wants to know.
  var uses: [NamedPoints.Use]?
  private var mount: UInt = 0
  private var madeCount: ino_t = 0

  init(in run: RunHandle, isOfHost: Bool) {
    self.run = run
    unsynced = isOfHost ? UnsyncedChanges() : nil
    root = FileNode(status: (try? RealPath.root.status()) ?? stat(), origin: .root)
    nodes = [root]
    remount()
  }

  /// A host's disk begins as a copy of the test's, with everything synced.
  convenience init(copying other: Disk) {
    self.init(in: other.run, isOfHost: true)
    var copies: [ObjectIdentifier: FileNode] = [:]
    let twin = { (node: FileNode) in copies[ObjectIdentifier(node)] }
    for node in other.nodes {
      let copy = FileNode(status: node.status, origin: node.origin)
      (copy.birth, copy.edits, copy.name, copy.isLive) = (
        node.birth, node.edits, node.name, node.isLive
      )
      (copy.linkTarget, copy.attributes) = (node.linkTarget, node.attributes)
      if node.isRegular, let bytes = node.store?.contents() {
        (copy.store, copy.unsynced) = (FileStore(holding: bytes), UnsyncedWrites(over: bytes))
      }
      copies[ObjectIdentifier(node)] = copy
    }
    for node in other.nodes {
      twin(node)?.parent = node.parent.flatMap(twin)
      twin(node)?.realEntries = node.realEntries.compactMapValues(twin)
      twin(node)?.ownEntries = node.ownEntries.mapValues { $0.flatMap(twin) }
    }
    nodes = other.nodes.compactMap(twin)
    (root, madeCount) = (nodes[0], other.madeCount)
    preferences.copy(from: other.preferences)
  }

  /// By the clock of the caller's host.
  var now: timespec {
    let (seconds, rest) = run.epoch.wallTime(of: run.now).quotientAndRemainder(
      dividingBy: 1_000_000_000)
    return timespec(tv_sec: Int(seconds), tv_nsec: Int(rest))
  }

  /// Gives the disk a device number that no other has had. A library in C keeps its statics through a crash, and
  /// SQLite remembers there, by device and file number, which locks it holds.
  func remount() {
    mount = Self.mountCount.add(1, ordering: .relaxed).newValue
  }

  func status(of node: FileNode) -> stat {
    guard node.isRegular || node.isFolder || node.isLink, !node.isLive else { return node.status }
    var status = node.status
    status.st_dev &+= mount << 44
    if node.isRegular && node.store != nil {
      status.st_size = node.size
      status.st_blocks = (status.st_size + 4_095) / 4_096 * 8
    }
    return status
  }

  // MARK: - Nodes and names

  func adopt(_ node: FileNode, in folder: FileNode, as name: FileName) -> FileNode {
    (node.parent, node.name) = (folder, name)
    nodes.append(node)
    return node
  }

  /// Makes a node that has no name yet. `mode` includes its type.
  func makeNode(mode: mode_t, for folder: FileNode) -> FileNode {
    madeCount += 1
    var status = stat()
    (status.st_dev, status.st_ino) = (folder.status.st_dev, Self.firstNumber + madeCount)
    (status.st_mode, status.st_uid, status.st_gid) = (mode, geteuid(), getegid())
    (status.st_atim, status.st_mtim, status.st_ctim, status.st_blksize) = (now, now, now, 4_096)
    if mode & S_IFMT == S_IFDIR { status.st_size = 4_096 }
    let node = FileNode(status: status, origin: nil)
    node.attributes = [:]
    return adopt(node, in: folder, as: FileName(""))
  }

  /// Returns `nil` if there is no such entry. That is not remembered, since real work may add one.
  func child(_ name: FileName, of folder: FileNode) throws(Errno) -> FileNode? {
    if let own = folder.ownEntries[name] { return own }
    if let known = folder.realEntries[name] { return known }
    guard let origin = folder.origin.map({ $0 / name }) else { return nil }
    let node: FileNode
    do {
      node = FileNode(status: try origin.status(), origin: origin)
    } catch {
      guard error.code == ENOENT else { throw error }
      return nil
    }
    if node.isLink { node.linkTarget = try origin.linkTarget() }
    folder.realEntries[name] = node
    return adopt(node, in: folder, as: name)
  }

  /// In order of name, so that they come alike on every machine.
  func entries(of folder: FileNode) throws(Errno) -> [FolderEntry] {
    let real = try folder.origin?.entries().filter { folder.ownEntries[$0.name] == nil } ?? []
    return (real + folder.ownEntries.compactMap { $1?.entry(named: $0) }).sorted {
      $0.name < $1.name
    }
  }

  /// Makes the changes of one call to the entries of folders. A power loss keeps all of them or none.
  func setEntries(
    _ edits: [(at: Location, node: FileNode?)], describing deed: @autoclosure @escaping () -> String
  ) {
    let steps = edits.map {
      EntryStep(folder: $0.at.folder, name: $0.at.name, old: $0.at.node, new: $0.node)
    }
    for step in steps {
      step.perform()
      (step.folder.status.st_mtim, step.folder.status.st_ctim) = (now, now)
      use(step.name, in: step.folder, .exclusive)
      // Two that add different names do not conflict with each other, but each does with a listing.
      use(step.folder, .shared)
      for node in [step.old, step.new].compactMap(\.self) { node.status.st_ctim = now }
    }
    unsynced?.add(steps, named: deed)
  }

  // MARK: - For the search

  func subject(of node: FileNode) -> NamedPoints.Subject {
    node.subject = node.subject ?? run.model(NamedPoints.self).makeSubject()
    return node.subject ?? subject(of: node)
  }

  func subject(of name: FileName, in folder: FileNode) -> NamedPoints.Subject {
    if let known = folder.subjectsOfNames[name] { return known }
    folder.subjectsOfNames[name] = run.model(NamedPoints.self).makeSubject()
    return subject(of: name, in: folder)
  }

  func use(_ node: FileNode, _ access: Access) {
    uses?.append((subject(of: node), access))
  }

  func use(_ name: FileName, in folder: FileNode, _ access: Access) {
    uses?.append((subject(of: name, in: folder), access))
  }

  /// A step that was dropped inside a call keeps the disk alive, and so it would keep a descriptor for each file.
  func discardContents() {
    for node in nodes { (node.store, node.unsynced, node.realContents) = (nil, nil, nil) }
  }
}

/// A change of what one name in a folder stands for.
struct EntryStep {
  let folder: FileNode
  let name: FileName
  let old: FileNode?
  let new: FileNode?

  func perform() { set(new) }
  func undo() { set(old) }

  private func set(_ node: FileNode?) {
    let replaced = folder.ownEntries[name] ?? folder.realEntries[name]
    folder.ownEntries[name] = .some(node)
    // A folder has a link from itself as well.
    if let replaced {
      replaced.status.st_nlink -=
        replaced.isFolder ? replaced.status.st_nlink : min(1, replaced.status.st_nlink)
    }
    guard let node else { return }
    node.status.st_nlink += node.isFolder ? 2 : 1
    (node.parent, node.name) = (folder, name)
  }
}
