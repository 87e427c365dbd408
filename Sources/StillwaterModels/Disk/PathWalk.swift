import CInterpose
import Glibc

/// Where a path leads.
struct Location {
  /// The folder that has the last name, or would have it.
  let folder: FileNode
  let name: FileName
  let node: FileNode?
  /// Whether the path ends with a slash.
  var wantsFolder: Bool = false

  func existing() throws(Errno) -> FileNode {
    guard let node else { throw Errno(ENOENT) }
    guard node.isFolder || !wantsFolder else { throw Errno(ENOTDIR) }
    return node
  }

  /// Checks that the caller may add or remove this name.
  func requireWritable() throws(Errno) {
    guard !folder.isLive, node?.isLive != true else { throw Errno(EPERM) }
    guard !folder.isRemoved else { throw Errno(ENOENT) }
    try folder.require(W_OK | X_OK)
  }
}

/// Follows a path through a disk's folders and links, with the errors that Linux gives.
struct PathWalk {
  private static let linkLimit: Int = 40
  private static let liveFolders: [FileName] = [FileName("proc"), FileName("sys")]
  private static let descriptorFolder: [FileName] = ["proc", "self", "fd"].map(FileName.init)

  let disk: Disk
  let openings: Openings

  /// With `following`, a link at the end of the path is followed too, unless the path's flags say not to.
  func locate(_ path: StillwaterPath, following: Bool = true) throws(Errno) -> Location {
    let follows = following && path.flags & AT_SYMLINK_NOFOLLOW == 0
    let text = path.name.map { FileName(cString: $0).bytes } ?? []
    guard text.count < PATH_MAX else { throw Errno(ENAMETOOLONG) }
    guard !text.isEmpty || path.isDescriptor else {
      throw Errno(path.name == nil ? EFAULT : ENOENT)
    }
    return try walk(
      text, from: text.first == RealPath.slash ? disk.root : try start(at: path.folder),
      following: follows)
  }

  private func start(at descriptor: Int32) throws(Errno) -> FileNode {
    if let known = descriptor == AT_FDCWD ? disk.currentFolder : openings[descriptor]?.node {
      return known
    }
    let real =
      descriptor == AT_FDCWD
      ? RealPath.currentFolder?.cString.dropLast()
      : (try? RealPath.of(descriptor: descriptor).linkTarget())?[...]
    guard let real else { throw Errno(descriptor == AT_FDCWD ? ENOENT : EBADF) }
    guard real.first == RealPath.slash else { throw Errno(ENOTDIR) }
    return try walk(Array(real), from: disk.root, following: true).existing()
  }

  private func walk(_ text: [CChar], from start: FileNode, following: Bool) throws(Errno)
    -> Location
  {
    var rest = Self.names(in: text)[...]
    var wantsFolder = text.last == RealPath.slash
    var (place, linkCount) = (Location(folder: start.parent ?? start, name: .dot, node: start), 0)
    while let name = rest.popFirst() {
      guard let folder = place.node else { throw Errno(ENOENT) }
      guard folder.isFolder else { throw Errno(ENOTDIR) }
      guard name.bytes.count <= NAME_MAX else { throw Errno(ENAMETOOLONG) }
      if folder.isLive || (folder === disk.root && Self.liveFolders.contains(name)) {
        return try liveLocation([name] + rest, in: folder, following: following)
      }
      // The real system checks a real folder as each name in it is read.
      if folder.origin == nil || !folder.edits.isEmpty { try folder.require(X_OK) }
      guard !name.isDots else {
        place = Location(
          folder: folder, name: name, node: name == .dot ? folder : folder.parent ?? folder)
        continue
      }
      disk.use(name, in: folder, .shared)
      place = Location(folder: folder, name: name, node: try disk.child(name, of: folder))
      guard let link = place.node, link.isLink, !rest.isEmpty || following else { continue }
      linkCount += 1
      guard linkCount <= Self.linkLimit else { throw Errno(ELOOP) }
      if rest.isEmpty && link.linkTarget.last == RealPath.slash { wantsFolder = true }
      rest = (Self.names(in: link.linkTarget) + rest)[...]
      place = Location(
        folder: folder, name: .dot,
        node: link.linkTarget.first == RealPath.slash ? disk.root : folder)
    }
    place.wantsFolder = wantsFolder
    return place
  }

  /// What the kernel makes up cannot be remembered, and its links lead to no path.
  private func liveLocation(_ names: [FileName], in folder: FileNode, following: Bool) throws(Errno)
    -> Location
  {
    var target: FileNode?
    if names.starts(with: Self.descriptorFolder), names.count > 3,
      let number = Int32(names[3].description)
    {
      target = openings[number]?.node
    }
    if let target, following || names.count > 4 {
      let rest = names.dropFirst(4).map(\.bytes).joined(separator: [RealPath.slash])
      return try walk(Array(rest), from: target, following: following)
    }
    let path = names.reduce(folder.path, /)
    let node = FileNode(status: try path.status(following: following), origin: path)
    node.isLive = true
    if let target {
      node.linkTarget = target.path.cString.dropLast()
    } else if node.isLink {
      node.linkTarget = try path.linkTarget()
    }
    return Location(
      folder: node, name: names[names.count - 1], node: disk.adopt(node, in: folder, as: names[0]))
  }

  private static func names(in path: [CChar]) -> [FileName] {
    path.split(separator: RealPath.slash).map(FileName.init)
  }
}

extension StillwaterPath {
  /// Whether it stands for what `folder` has open.
  var isDescriptor: Bool {
    name.map { $0.pointee == 0 && flags & OpenFlags.emptyPath != 0 } ?? (folder != AT_FDCWD)
  }
}
