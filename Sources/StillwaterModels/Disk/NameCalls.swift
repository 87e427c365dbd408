import CInterpose
import Glibc

/// The calls that add, move, remove and list the names in folders.
struct NameCalls {
  /// `RENAME_NOREPLACE` and `RENAME_EXCHANGE`, which Swift does not import.
  private static let renameFlags: (keepsTarget: UInt32, exchanges: UInt32) = (1, 2)

  private let call: FileCall
  private var disk: Disk { call.disk }

  init(_ call: FileCall) {
    self.call = call
  }

  /// Gives a new node its first name. `mode` includes its type.
  @discardableResult
  func create(at place: Location, mode: mode_t) throws(Errno) -> FileNode {
    try requireFree(place, forFolder: mode & S_IFMT == S_IFDIR)
    try call.checkRoom(for: place.name)
    let node = disk.makeNode(mode: mode, for: place.folder)
    disk.setEntries([(place, node)], describing: "the creation of \(place.name)")
    call.note("creates \(place.name)")
    return node
  }

  func makeFolder(at path: StillwaterPath, mode: mode_t) throws(Errno) {
    try create(
      at: call.locate(path, following: false),
      mode: S_IFDIR | mode & 0o1777 & ~stillwater_file_mask())
  }

  func makeLink(to target: FileName, at path: StillwaterPath) throws(Errno) {
    guard !target.bytes.isEmpty else { throw Errno(ENOENT) }
    let node = try create(at: call.locate(path, following: false), mode: S_IFLNK | 0o777)
    (node.linkTarget, node.status.st_size) = (target.bytes, target.bytes.count)
  }

  func link(_ source: StillwaterPath, to path: StillwaterPath) throws(Errno) {
    let node = try call.locate(source, following: source.flags & AT_SYMLINK_FOLLOW != 0).existing()
    let place = try call.locate(path, following: false)
    try requireFree(place, forFolder: false)
    guard node.status.st_dev == place.folder.status.st_dev else { throw Errno(EXDEV) }
    guard node.isRegular || node.isLink else { throw Errno(EPERM) }
    disk.setEntries([(place, node)], describing: "the link \(place.name)")
    call.note("links \(place.name)")
  }

  func rename(_ source: StillwaterPath, to target: StillwaterPath, flags: UInt32) throws(Errno) {
    guard flags <= Self.renameFlags.exchanges else { throw Errno(EINVAL) }
    let (from, to) = (
      try call.locate(source, following: false), try call.locate(target, following: false)
    )
    guard from.folder.status.st_dev == to.folder.status.st_dev else { throw Errno(EXDEV) }
    guard !from.name.isDots, !to.name.isDots else { throw Errno(EBUSY) }
    let (node, exchanges) = (try from.existing(), flags == Self.renameFlags.exchanges)
    if flags == Self.renameFlags.keepsTarget && to.node != nil { throw Errno(EEXIST) }
    if exchanges {
      _ = try to.existing()
    } else if to.wantsFolder && !node.isFolder {
      throw Errno(ENOTDIR)
    }
    guard !to.folder.lineage.contains(where: { $0 === node }) else { throw Errno(EINVAL) }
    if from.folder.lineage.contains(where: { $0 === to.node }) {
      throw Errno(exchanges ? EINVAL : ENOTEMPTY)
    }
    guard node !== to.node else { return }
    try from.requireWritable()
    try to.requireWritable()
    if let replaced = to.node, !exchanges {
      try requireRemovable(replaced, asFolder: node.isFolder)
    }
    // Both names are cleared first, so that a folder never has two.
    let clearing: [(Location, FileNode?)] = [(from, nil), (to, nil)]
    let cleared = [from, to].map { Location(folder: $0.folder, name: $0.name, node: nil) }
    disk.setEntries(
      clearing + [(cleared[1], node)] + (exchanges ? [(cleared[0], to.node)] : []),
      describing: "the renaming of \(from.name) to \(to.name)")
    call.note("renames \(from.name) to \(to.name)")
  }

  func remove(_ path: StillwaterPath) throws(Errno) {
    let (place, isFolder) = (
      try call.locate(path, following: false), path.flags & AT_REMOVEDIR != 0
    )
    let node = try place.existing()
    guard !place.name.isDots else {
      throw Errno(!isFolder ? EISDIR : place.name == .dot ? EINVAL : ENOTEMPTY)
    }
    try place.requireWritable()
    try requireRemovable(node, asFolder: isFolder)
    disk.setEntries([(place, nil)], describing: "the removal of \(place.name)")
    call.note("removes \(place.name)")
  }

  func readLink(at path: StillwaterPath) throws(Errno) -> [CChar] {
    let node = try call.locate(path, following: false).existing()
    guard node.isLink else { throw Errno(EINVAL) }
    return node.linkTarget
  }

  /// With `wantsReal`, it is the nearest real file that leads there.
  func resolve(_ path: StillwaterPath, wantsReal: Bool) throws(Errno) -> RealPath {
    let node = try call.node(at: path)
    if wantsReal { return node.lineage.lazy.compactMap(\.origin).first { _ in true } ?? .root }
    guard !node.isRemoved else { throw Errno(ENOENT) }
    guard node.isLive, let real = realpath(node.path.cString, nil) else { return node.path }
    defer { free(real) }
    return RealPath(cString: FileName(cString: real).cString)
  }

  func enter(_ path: StillwaterPath) throws(Errno) {
    let node = try call.node(at: path)
    guard node.isFolder else { throw Errno(ENOTDIR) }
    try node.require(X_OK)
    disk.currentFolder = node
  }

  func list(_ path: StillwaterPath) throws(Errno) -> [FolderEntry] {
    let folder = try call.node(at: path)
    guard folder.isFolder else { throw Errno(ENOTDIR) }
    disk.use(folder, .exclusive)
    return [folder.entry(named: .dot), (folder.parent ?? folder).entry(named: .dotDot)]
      + (try disk.entries(of: folder))
  }

  private func requireFree(_ place: Location, forFolder: Bool) throws(Errno) {
    guard place.node == nil else { throw Errno(EEXIST) }
    guard forFolder || !place.wantsFolder else { throw Errno(ENOENT) }
    try place.requireWritable()
  }

  private func requireRemovable(_ node: FileNode, asFolder: Bool) throws(Errno) {
    guard node.isFolder == asFolder else { throw Errno(asFolder ? ENOTDIR : EISDIR) }
    guard asFolder else { return }
    guard node.status.st_dev == node.parent?.status.st_dev else { throw Errno(EBUSY) }
    disk.use(node, .exclusive)
    guard try disk.entries(of: node).isEmpty else { throw Errno(ENOTEMPTY) }
  }
}
