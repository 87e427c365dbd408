import CInterpose
import Glibc

/// The calls that read and set a file's mode, owner, dates and extended attributes.
struct StatusCalls {
  /// `UTIME_NOW` and `UTIME_OMIT`, which Swift does not import.
  static let specialTimes: (now: Int, unchanged: Int) = ((1 << 30) - 1, (1 << 30) - 2)
  /// `XATTR_CREATE` and `XATTR_REPLACE`.
  private static let attributeFlags: (creates: Int32, replaces: Int32) = (1, 2)

  private let call: FileCall

  init(_ call: FileCall) {
    self.call = call
  }

  func status(of path: StillwaterPath) throws(Errno) -> (status: stat, birth: timespec) {
    let node = try call.node(at: path)
    // Nearly everything changes some folder's date, and hardly anything reads it.
    if !node.isFolder { call.disk.use(node, .shared) }
    return (call.disk.status(of: node), node.birth)
  }

  func access(_ path: StillwaterPath, mode: Int32) throws(Errno) {
    let node = try call.node(at: path)
    if mode != F_OK { try node.require(mode) }
  }

  func setMode(of path: StillwaterPath, to mode: mode_t) throws(Errno) {
    try edit(.mode, of: path) { node throws(Errno) in
      guard !node.isLink else { throw Errno(EOPNOTSUPP) }
      node.status.st_mode = node.type | mode & 0o7777
    }
  }

  func setOwner(of path: StillwaterPath, user: uid_t, group: gid_t) throws(Errno) {
    try edit(.owner, of: path) { node throws(Errno) in
      guard geteuid() == 0 || user == .max || user == node.status.st_uid else { throw Errno(EPERM) }
      if user != .max { node.status.st_uid = user }
      if group != .max { node.status.st_gid = group }
    }
  }

  /// With no `times`, both are the present.
  func setTimes(of path: StillwaterPath, to times: UnsafePointer<timespec>?) throws(Errno) {
    let isGiven = times.map { $0[1].tv_nsec < 1_000_000_000 } == true
    try edit(isGiven ? .times : [], of: path) { node throws(Errno) in
      let time = { (index: Int, old: timespec) throws(Errno) -> timespec in
        switch times?[index].tv_nsec ?? Self.specialTimes.now {
        case Self.specialTimes.now: call.disk.now
        case Self.specialTimes.unchanged: old
        case 0..<1_000_000_000: times?[index] ?? old
        default: throw Errno(EINVAL)
        }
      }
      (node.status.st_atim, node.status.st_mtim) = (
        try time(0, node.status.st_atim), try time(1, node.status.st_mtim)
      )
    }
  }

  func perform(_ request: StillwaterAttribute, on path: StillwaterPath) throws(Errno) -> Int {
    let node = try call.node(at: path)
    var attributes = node.attributes ?? node.origin?.attributes() ?? [:]
    let name = request.name.map(FileName.init(cString:)) ?? FileName("")
    let answer: [UInt8]?
    switch request.call {
    case .get: answer = attributes[name]
    case .list:
      answer = attributes.keys.sorted().flatMap(\.cString).map(UInt8.init(truncatingIfNeeded:))
    case .set, .remove:
      guard
        ["user.", "trusted.", "security.", "system."].contains(where: name.description.hasPrefix)
      else { throw Errno(EOPNOTSUPP) }
      let mustExist = request.call == .remove || request.flags & Self.attributeFlags.replaces != 0
      if attributes[name] == nil && mustExist { throw Errno(ENODATA) }
      if attributes[name] != nil && request.flags & Self.attributeFlags.creates != 0 {
        throw Errno(EEXIST)
      }
      attributes[name] =
        request.call == .set
        ? Array(UnsafeRawBufferPointer(start: request.value, count: request.size)) : nil
      try edit(.attributes, of: path) { $0.attributes = attributes }
      return 0
    }
    call.disk.use(node, .shared)
    guard let answer else { throw Errno(ENODATA) }
    guard request.size > 0 else { return answer.count }
    guard answer.count <= request.size else { throw Errno(ERANGE) }
    request.value?.copyMemory(from: answer, byteCount: answer.count)
    return answer.count
  }

  private func edit(
    _ edits: FileNode.Edits, of path: StillwaterPath, _ change: (FileNode) throws(Errno) -> Void
  ) throws(Errno) {
    let node = try call.node(at: path)
    guard !node.isLive, [0, node.status.st_uid].contains(geteuid()) else { throw Errno(EPERM) }
    try change(node)
    node.edits.formUnion(edits)
    node.status.st_ctim = call.disk.now
    call.disk.use(node, .exclusive)
  }
}

extension RealPath {
  /// Reads the real file's extended attributes.
  func attributes() -> [FileName: [UInt8]] {
    let names = readAttribute(nil).split(separator: 0).map {
      FileName($0.map(CChar.init(truncatingIfNeeded:)))
    }
    return Dictionary(uniqueKeysWithValues: names.map { ($0, readAttribute($0.cString)) })
  }

  /// With no name, it reads the list of names.
  private func readAttribute(_ name: UnsafePointer<CChar>?) -> [UInt8] {
    let longest = 65_536
    return Array(unsafeUninitializedCapacity: longest) { buffer, count in
      let request = StillwaterAttribute(
        call: name == nil ? .list : .get, name: name, value: buffer.baseAddress, size: longest,
        flags: 0)
      count = max(0, stillwater_real_attribute(cString, request))
    }
  }
}
