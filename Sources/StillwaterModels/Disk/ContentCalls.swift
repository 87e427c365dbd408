import CInterpose
import Glibc
import StillwaterRuntime

/// The calls that open a file, and read, write and sync what is in it.
struct ContentCalls {
  /// What opening a path has come to.
  enum Opened {
    case descriptor(Int32)
    /// A device, a FIFO or something that the kernel makes up. Opening it is real, and may block.
    case special(RealPath)
  }

  private let call: FileCall
  private var disk: Disk { call.disk }

  init(_ call: FileCall) {
    self.call = call
  }

  func open(_ path: StillwaterPath, flags: Int32, mode: mode_t) throws(Errno) -> Opened {
    let isExclusive = flags & (O_CREAT | O_EXCL) == O_CREAT | O_EXCL
    let place = try call.locate(path, following: !isExclusive && flags & O_NOFOLLOW == 0)
    let (mode, writes) = (
      S_IFREG | mode & 0o7777 & ~stillwater_file_mask(), flags & O_ACCMODE != O_RDONLY
    )
    let node: FileNode
    if flags & OpenFlags.unnamed != 0 {
      node = disk.makeNode(mode: mode, for: try place.existing())
    } else if flags & O_CREAT != 0 && (place.node == nil || isExclusive) {
      guard !place.wantsFolder else { throw Errno(EISDIR) }
      node = try NameCalls(call).create(at: place, mode: mode)
    } else {
      node = try place.existing()
      guard node.isFolder || flags & O_DIRECTORY == 0 else { throw Errno(ENOTDIR) }
      if node.isLink && flags & OpenFlags.pathOnly == 0 { throw Errno(ELOOP) }
      if node.isFolder && (writes || flags & O_CREAT != 0) { throw Errno(EISDIR) }
      if !node.isRegular && !node.isFolder && !node.isLink, let origin = node.origin {
        return .special(origin)
      }
      if flags & OpenFlags.pathOnly == 0 {
        try node.require((flags & O_ACCMODE == O_WRONLY ? 0 : R_OK) | (writes ? W_OK : 0))
      }
      if flags & O_TRUNC != 0 && node.isRegular { try resize(node, to: 0) }
    }
    // What goes through a stream or a mapping has no point of its own, so this one stands for it.
    if node.isRegular { disk.use(node, writes ? .exclusive : .shared) }
    return .descriptor(try call.openings.open(node, on: disk, flags: flags))
  }

  /// With no `offset`, it is the descriptor's own.
  func transfer(
    _ parts: UnsafeBufferPointer<iovec>, through opening: Opening, at offset: Int?, isWrite: Bool
  ) throws(Errno) -> Int {
    let (node, file, count) = (opening.node, opening.descriptor, Int32(parts.count))
    if node.isFolder { throw Errno(isWrite ? EBADF : EISDIR) }
    disk.use(node, isWrite ? .exclusive : .shared)
    if offset == nil { disk.uses?.append((call.openings.offsetSubject(of: opening), .exclusive)) }
    guard isWrite else {
      try call.checkDevice(as: "reads", node)
      let length = try Errno.check(
        offset.map { preadv(file, parts.baseAddress, count, $0) }
          ?? readv(file, parts.baseAddress, count))
      if length > 0 { call.note("reads \(counted(length, "byte")) of \(node.name)") }
      return length
    }
    guard opening.mayWrite else { throw Errno(EBADF) }
    try call.checkRoom(for: node.name)
    try call.checkDevice(as: "writes", node)
    let length = try Errno.check(
      offset.map { pwritev(file, parts.baseAddress, count, $0) }
        ?? writev(file, parts.baseAddress, count))
    guard length > 0 else { return 0 }
    let appends = offset != nil && fcntl(file, F_GETFL) & O_APPEND != 0
    let end = appends ? node.size : offset.map { $0 + length } ?? lseek(file, 0, SEEK_CUR)
    guard end <= DiskModel.sizeLimit else { throw .pastDiskLimit }
    call.note("writes \(counted(length, "byte")) to \(node.name)")
    noteChange(
      of: node, .write(node.store?.contents(in: end - length..<end) ?? [], at: end - length))
    if opening.flags & O_DSYNC != 0 { node.unsynced?.sync(node) }
    return length
  }

  func resize(_ path: StillwaterPath, to size: Int) throws(Errno) {
    let node = try call.node(at: path)
    if path.isDescriptor {
      guard call.openings[path.folder]?.mayWrite == true else { throw Errno(EINVAL) }
    } else {
      guard !node.isFolder else { throw Errno(EISDIR) }
      try node.require(W_OK)
    }
    guard node.isRegular, size >= 0 else { throw Errno(EINVAL) }
    try resize(node, to: size)
  }

  func sync(_ node: FileNode) throws(Errno) {
    try call.checkDevice(as: "syncs", node)
    call.note("syncs \(node.isFolder ? "the folder " : "")\(node.name)")
    guard let unsynced = disk.unsynced else { return }
    disk.use(node, .exclusive)
    if node.isFolder { unsynced.sync(entriesOf: node) } else { node.unsynced?.sync(node) }
  }

  private func resize(_ node: FileNode, to size: Int) throws(Errno) {
    guard size <= DiskModel.sizeLimit else { throw .pastDiskLimit }
    let (store, oldSize) = (try call.openings.store(of: node, on: disk), node.size)
    try store.resize(to: size)
    disk.use(node, .exclusive)
    if size != oldSize {
      call.note(
        size == 0 ? "empties \(node.name)" : "resizes \(node.name) to \(counted(size, "byte"))")
    }
    noteChange(of: node, size == oldSize ? nil : .resize(size))
  }

  private func noteChange(of node: FileNode, _ change: @autoclosure () -> UnsyncedWrites.Change?) {
    (node.status.st_mtim, node.status.st_ctim) = (disk.now, disk.now)
    node.edits.remove(.times)
    guard let unsynced = disk.unsynced, let change = change() else { return }
    node.unsynced?.add(change, numbered: unsynced.nextNumber())
  }
}
