import CInterpose
import Glibc

/// One change to the real disk, or to what else the process keeps beside it.
enum RealChange {
  /// What is set only if it is not `nil`.
  struct Status {
    var mode: mode_t?
    var owner: (user: uid_t, group: gid_t)?
    var times: [timespec]?
    var attributes: [FileName: [UInt8]]?

    var isEmpty: Bool { mode == nil && owner == nil && times == nil && attributes == nil }
  }

  /// A file, a link or an empty folder.
  case remove(RealPath)
  /// A folder that we made, with whatever real work has put in it.
  case removeTree(RealPath)
  case folder(RealPath)
  /// `isNew` is for a file that takes the place of any other, which then stays as it is for whoever has it open.
  case file(RealPath, [UInt8], mode: mode_t, isNew: Bool)
  case link(RealPath, target: [CChar])
  case secondName(RealPath, of: RealPath)
  case status(RealPath, Status)
  case currentFolder(RealPath)
  /// Gives a descriptor that has outlived its run the real file, in place of the one in memory.
  case descriptor(OpenDescriptor, RealPath, flags: Int32, offset: Int)
  case preference(Preferences.Key, AnyObject?, isSynced: Bool)

  var path: RealPath? {
    switch self {
    case .remove(let path), .removeTree(let path), .folder(let path), .file(let path, _, _, _),
      .link(let path, _),
      .secondName(let path, _), .status(let path, _):
      path
    case .currentFolder, .descriptor, .preference: nil
    }
  }

  /// The changes that would make `path` again as it is now. A folder's entries are left out unless it is to be `whole`.
  static func remaking(_ path: RealPath, whole: Bool) -> [RealChange] {
    guard let status = try? path.status() else { return [.remove(path)] }
    let mode = status.st_mode & 0o7777
    switch status.st_mode & S_IFMT {
    case S_IFLNK: return [.link(path, target: (try? path.linkTarget()) ?? [])]
    case S_IFREG:
      return ((try? path.contents()).map { [.file(path, $0, mode: mode, isNew: false)] } ?? []) + [
        .status(path, Status(status, of: path))
      ]
    case S_IFDIR:
      let entries = whole ? (try? path.entries()) ?? [] : []
      return [.folder(path)] + entries.flatMap { remaking(path / $0.name, whole: true) } + [
        .status(path, Status(status, of: path))
      ]
    default: return []
    }
  }

  func apply() throws(Errno) {
    switch self {
    case .remove(let path):
      // Another test may have removed it too, or have put something in the folder.
      if Glibc.remove(path.cString) != 0 && ![ENOENT, ENOTEMPTY, ENOTDIR].contains(errno) {
        throw Errno(errno)
      }
    case .removeTree(let path):
      if (try? path.status()).map({ $0.st_mode & S_IFMT == S_IFDIR }) == true {
        chmod(path.cString, 0o700)
        for entry in try path.entries() { try RealChange.removeTree(path / entry.name).apply() }
      }
      try RealChange.remove(path).apply()
    case .folder(let path):
      if mkdir(path.cString, 0o700) != 0 && errno != EEXIST { throw Errno(errno) }
    case .file(let path, let bytes, let mode, let isNew):
      try Self.write(bytes, to: path, mode: mode, isNew: isNew)
    case .link(let path, let target):
      unlink(path.cString)
      try Errno.check(symlink(target + [0], path.cString))
    case .secondName(let path, let first):
      unlink(path.cString)
      try Errno.check(Glibc.link(first.cString, path.cString))
    case .status(let path, let status): try status.apply(to: path)
    case .currentFolder(let path): try Errno.check(chdir(path.cString))
    case .descriptor(let descriptor, let path, let flags, let offset):
      guard descriptor.isStillOpen else { return }
      let real = Int32(
        try Errno.check(open(path.cString, flags & (O_ACCMODE | O_APPEND | O_NONBLOCK))))
      lseek(real, offset, SEEK_SET)
      RealDescriptor(number: real).move(to: descriptor.number)
    case .preference(let key, let value, let isSynced):
      stillwater_set_real_default(
        address(of: key.name), value.map(address(of:)), address(of: key.app), isSynced)
    }
  }

  private static func write(_ bytes: [UInt8], to path: RealPath, mode: mode_t, isNew: Bool)
    throws(Errno)
  {
    // Other tests may be reading the old one, and must find one or the other whole.
    var draft =
      Array(path.cString.reversed().drop { $0 != RealPath.slash }.reversed())
      + ".stillwater-XXXXXX".utf8CString
    let file = Int32(
      try Errno.check(
        isNew
          ? mkstemp(&draft) : open(path.cString, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, mode))
    )
    defer {
      close(file)
      if isNew { unlink(draft) }
    }
    try RealDescriptor(number: file).replaceContents(with: bytes)
    guard isNew else { return }
    fchmod(file, mode)
    try Errno.check(rename(draft, path.cString))
  }
}

extension RealChange.Status {
  /// All that a real file has now.
  init(_ status: stat, of path: RealPath) {
    self.init(
      mode: status.st_mode & S_IFMT == S_IFLNK ? nil : status.st_mode & 0o7777,
      owner: geteuid() == 0 ? (status.st_uid, status.st_gid) : nil,
      times: status.st_mode & S_IFMT == S_IFDIR ? nil : [status.st_atim, status.st_mtim],
      attributes: path.attributes())
  }

  fileprivate func apply(to path: RealPath) throws(Errno) {
    if let attributes {
      let old = path.attributes()
      for name in Set(old.keys).union(attributes.keys) where old[name] != attributes[name] {
        var value = attributes[name] ?? []
        try Errno.check(
          value.withUnsafeMutableBytes { value in
            name.cString.withUnsafeBufferPointer {
              stillwater_real_attribute(
                path.cString,
                StillwaterAttribute(
                  call: attributes[name] == nil ? .remove : .set, name: $0.baseAddress,
                  value: value.baseAddress, size: value.count, flags: 0))
            }
          })
      }
    }
    if let owner { try Errno.check(lchown(path.cString, owner.user, owner.group)) }
    if let mode { try Errno.check(chmod(path.cString, mode)) }
    if let times { try Errno.check(utimensat(AT_FDCWD, path.cString, times, AT_SYMLINK_NOFOLLOW)) }
  }
}
