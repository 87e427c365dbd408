import Glibc

/// One part of a path. It is bytes and not a `String`, since the system tells apart names that Swift takes for equal.
struct FileName: Hashable, Comparable, CustomStringConvertible {
  static let dot: FileName = FileName(".")
  static let dotDot: FileName = FileName("..")

  let bytes: [CChar]

  init(_ bytes: some Sequence<CChar>) {
    self.bytes = Array(bytes)
  }

  init(_ text: String) {
    self.init(text.utf8CString.dropLast())
  }

  init(cString: UnsafePointer<CChar>) {
    self.init(UnsafeBufferPointer(start: cString, count: strlen(cString)))
  }

  var isDots: Bool { self == .dot || self == .dotDot }
  var cString: [CChar] { bytes + [0] }
  var description: String {
    String(decoding: bytes.map(UInt8.init(truncatingIfNeeded:)), as: UTF8.self)
  }

  static func < (left: FileName, right: FileName) -> Bool {
    left.bytes.lexicographicallyPrecedes(right.bytes)
  }
}

/// A whole path, as the real system takes it.
struct RealPath: Hashable, CustomStringConvertible {
  static let slash: CChar = 0x2f
  static let root: RealPath = RealPath(cString: [slash, 0])

  /// It ends with a zero.
  let cString: [CChar]

  static var currentFolder: RealPath? {
    guard let path = getcwd(nil, 0) else { return nil }
    defer { free(path) }
    return RealPath(cString: FileName(cString: path).cString)
  }

  /// Opening this gives the file that a descriptor has open, with an offset and flags of its own.
  static func of(descriptor: Int32) -> RealPath {
    RealPath(cString: Array("/proc/self/fd/\(descriptor)".utf8CString))
  }

  static func / (folder: RealPath, name: FileName) -> RealPath {
    RealPath(
      cString: (folder == .root ? [] : folder.cString.dropLast()) + [slash] + name.bytes + [0])
  }

  var description: String { FileName(cString.dropLast()).description }

  func status(following: Bool = false) throws(Errno) -> stat {
    var status = stat()
    try Errno.check(following ? stat(cString, &status) : lstat(cString, &status))
    return status
  }

  func linkTarget() throws(Errno) -> [CChar] {
    var target = [CChar](repeating: 0, count: Int(PATH_MAX))
    let count = try Errno.check(readlink(cString, &target, Int(PATH_MAX)))
    return Array(target[..<count])
  }

  /// Without the two dots.
  func entries() throws(Errno) -> [FolderEntry] {
    guard let folder = opendir(cString) else { throw Errno(errno) }
    defer { closedir(folder) }
    var entries: [FolderEntry] = []
    while let entry = readdir(folder) {
      let start = UnsafeRawPointer(entry) + (MemoryLayout<dirent>.offset(of: \.d_name) ?? 0)
      let name = FileName(cString: start.assumingMemoryBound(to: CChar.self))
      guard !name.isDots else { continue }
      entries.append(
        FolderEntry(name: name, number: entry.pointee.d_ino, type: entry.pointee.d_type))
    }
    return entries
  }

  func contents() throws(Errno) -> [UInt8] {
    let file = Int32(try Errno.check(open(cString, O_RDONLY | O_CLOEXEC)))
    defer { close(file) }
    return try RealDescriptor(number: file).contents()
  }
}

struct FolderEntry {
  let name: FileName
  let number: ino_t
  /// One of the `DT_` constants.
  let type: UInt8
}

/// A regular file that is open for real.
struct RealDescriptor {
  let number: Int32

  var size: Int {
    var status = stat()
    fstat(number, &status)
    return status.st_size
  }

  func contents(in range: Range<Int>? = nil) throws(Errno) -> [UInt8] {
    let range = range ?? 0..<size
    var (bytes, count) = ([UInt8](repeating: 0, count: range.count), 0)
    while count < bytes.count {
      let part = try Errno.check(
        bytes[count...].withUnsafeMutableBytes {
          pread(number, $0.baseAddress, $0.count, range.lowerBound + count)
        })
      guard part > 0 else { break }
      count += part
    }
    bytes.removeLast(bytes.count - count)
    return bytes
  }

  /// Takes the place of whatever has the other number, and gives up its own.
  func move(to other: Int32) {
    let flags = fcntl(other, F_GETFD)
    dup2(number, other)
    close(number)
    _ = fcntl(other, F_SETFD, flags)
  }

  func replaceContents(with bytes: [UInt8]) throws(Errno) {
    var count = 0
    while count < bytes.count {
      count += try Errno.check(
        bytes[count...].withUnsafeBytes { pwrite(number, $0.baseAddress, $0.count, count) })
    }
    try Errno.check(ftruncate(number, bytes.count))
  }
}
