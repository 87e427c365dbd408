import Glibc

/// The address of a Unix socket: a path, or an abstract name that begins with a zero.
struct UnixAddress: Equatable, CustomStringConvertible {
  private let bytes: [UInt8]

  init(_ address: UnsafeRawBufferPointer) {
    let bytes = Array(address.dropFirst(MemoryLayout<sa_family_t>.size))
    self.bytes = bytes.first == 0 ? bytes : Array(bytes.prefix { $0 != 0 })
  }

  /// `nil` for an abstract name.
  var path: [CChar]? {
    bytes.first ?? 0 == 0 ? nil : bytes.map(CChar.init(truncatingIfNeeded:)) + [0]
  }

  var description: String {
    (path == nil ? "@" : "") + String(decoding: bytes.filter { $0 != 0 }, as: UTF8.self)
  }
}

/// The file that binding a Unix socket has made.
struct SocketFile {
  let identity: FileIdentity?
  private let path: [CChar]
  /// Keeps the file's number from going to another file, should the program delete this one.
  private let pin: Int32

  init(at path: [CChar]) {
    let resolved = realpath(path, nil)
    defer { free(resolved) }
    self.path =
      resolved.map { Array(UnsafeBufferPointer(start: $0, count: strlen($0) + 1)) } ?? path
    pin = open(path, OpenFlags.pathOnly | O_CLOEXEC)
    identity = FileIdentity(of: pin)
  }

  /// Deletes it, unless something else is at its path by now.
  func remove() {
    if identity != nil && FileIdentity(at: path) == identity { unlink(path) }
    close(pin)
  }
}
