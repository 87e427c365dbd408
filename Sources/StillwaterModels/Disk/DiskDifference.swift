import Glibc

/// What it takes to make the real disk look as a run's does. A file that the run has made and removed again is no part of it.
///
/// It holds all the contents that it needs, so its changes cannot get in each other's way.
struct DiskDifference {
  private let disk: Disk
  private var removals: [RealChange] = []
  private var additions: [RealChange] = []
  /// Where each node is to be, for those that it has met.
  private var paths: [ObjectIdentifier: (node: FileNode, path: RealPath)] = [:]

  init(of disk: Disk) {
    self.disk = disk
    guard disk.isChanged else { return }
    compare(disk.root, at: .root)
    if let folder = disk.currentFolder, !folder.isRemoved, folder.path != RealPath.currentFolder {
      additions.append(.currentFolder(folder.path))
    }
  }

  var changes: [RealChange] { removals + additions + disk.preferences.changes }

  /// Call it when the changes have been made. From then on the disk stands for the real one as that is.
  func markAsReal() {
    for (node, path) in paths.values {
      (node.origin, node.edits) = (path, [])
      node.realContents = node.isRegular ? node.store?.contents() : nil
      for (name, own) in exchange(&node.ownEntries, with: [:]) { node.realEntries[name] = own }
    }
    disk.preferences.removeAll()
    disk.isChanged = false
  }

  /// For a node that is where it is for real.
  private mutating func compare(_ node: FileNode, at path: RealPath) {
    paths[ObjectIdentifier(node)] = (node, path)
    if node.isRegular, let contents = node.store?.contents(), contents != node.realContents {
      additions.append(.file(path, contents, mode: node.status.st_mode & 0o7777, isNew: false))
    }
    for name in Set(node.realEntries.keys).union(node.ownEntries.keys).sorted() {
      let real = node.realEntries[name]
      let own = node.ownEntries[name] ?? real
      guard own !== real else {
        if let real { compare(real, at: path / name) }
        continue
      }
      if let own { add(own, at: path / name) }
      if let real, !(real.isRegular && own?.isRegular == true) { remove(real) }
    }
    addStatus(of: node, at: path, node.edits)
  }

  private mutating func add(_ node: FileNode, at path: RealPath) {
    // A second name is made last, when the first is sure to be there.
    if let first = paths[ObjectIdentifier(node)]?.path ?? stayingPath(of: node) {
      return additions.append(.secondName(path, of: first))
    }
    paths[ObjectIdentifier(node)] = (node, path)
    if node.isFolder {
      additions.append(.folder(path))
      for (name, child) in children(of: node) { add(child, at: path / name) }
    } else if node.isLink {
      additions.append(.link(path, target: node.linkTarget))
    } else if node.isRegular,
      let contents = node.store?.contents() ?? (try? node.origin?.contents())
    {
      additions.append(.file(path, contents, mode: node.status.st_mode & 0o7777, isNew: true))
    } else {
      return
    }
    let isMoved = node.origin != nil && node.store == nil
    addStatus(
      of: node, at: path, node.edits.union(node.isFolder ? .mode : []).union(isMoved ? .times : []))
  }

  /// Only what the run has seen in a folder is removed with it.
  private mutating func remove(_ node: FileNode) {
    if node.isFolder && !node.isRemoved { _ = children(of: node) }
    for name in node.realEntries.keys.sorted() { node.realEntries[name].map { remove($0) } }
    if let origin = node.origin { removals.append(.remove(origin)) }
  }

  /// The origin of a real file that the run has left there, and has given another name too.
  private func stayingPath(of node: FileNode) -> RealPath? {
    guard let origin = node.origin, node.status.st_nlink > 1, !node.isFolder else { return nil }
    let found = origin.cString.dropLast().split(separator: RealPath.slash).reduce(
      disk.root as FileNode?
    ) { folder, name in
      folder.flatMap { $0.ownEntries[FileName(name)] == nil ? $0.realEntries[FileName(name)] : nil }
    }
    return found === node ? origin : nil
  }

  private func children(of folder: FileNode) -> [(FileName, FileNode)] {
    ((try? disk.entries(of: folder)) ?? []).compactMap { entry in
      (try? disk.child(entry.name, of: folder)).map { (entry.name, $0) }
    }
  }

  /// The dates that a run has not set on purpose are virtual, so the real file gets real ones.
  private mutating func addStatus(of node: FileNode, at path: RealPath, _ edits: FileNode.Edits) {
    let status = RealChange.Status(
      mode: edits.contains(.mode) ? node.status.st_mode & 0o7777 : nil,
      owner: edits.contains(.owner) ? (node.status.st_uid, node.status.st_gid) : nil,
      times: edits.contains(.times) ? [node.status.st_atim, node.status.st_mtim] : nil,
      attributes: edits.contains(.attributes) ? node.attributes : nil)
    if !status.isEmpty { additions.append(.status(path, status)) }
  }
}
