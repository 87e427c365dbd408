import CInterpose
import Glibc

/// The contents of a file that a run may have changed. They are in a real file in memory, so the kernel does all that a
/// descriptor can do: offsets, appending, locks and mappings.
final class FileStore {
  /// -1 while the contents are put aside, so that a run with many files does not use up the process's descriptors.
  private var descriptor: Int32 = -1
  private var bytesAside: [UInt8]

  init(holding bytes: [UInt8]) {
    bytesAside = bytes
  }

  deinit {
    if descriptor >= 0 { close(descriptor) }
  }

  var hasDescriptor: Bool { descriptor >= 0 }
  var size: Int { hasDescriptor ? RealDescriptor(number: descriptor).size : bytesAside.count }

  /// The number that the kernel knows it by.
  var realNumber: ino_t? { try? RealPath.of(descriptor: descriptor).status(following: true).st_ino }

  func contents(in range: Range<Int>? = nil) -> [UInt8] {
    guard hasDescriptor else { return range.map { Array(bytesAside[$0]) } ?? bytesAside }
    return (try? RealDescriptor(number: descriptor).contents(in: range)) ?? []
  }

  func replaceContents(with bytes: [UInt8]) {
    guard hasDescriptor else {
      bytesAside = bytes
      return
    }
    try? RealDescriptor(number: descriptor).replaceContents(with: bytes)
  }

  func resize(to size: Int) throws(Errno) {
    try Errno.check(ftruncate(try ownDescriptor(), size))
  }

  /// A new descriptor for the program.
  func open(with flags: Int32) throws(Errno) -> Int32 {
    let kept = O_ACCMODE | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_SYNC | OpenFlags.pathOnly
    return Int32(
      try Errno.check(
        Glibc.open(RealPath.of(descriptor: try ownDescriptor()).cString, flags & kept)))
  }

  /// Gives up the descriptor, unless a mapping may still write to the file. Call it only if the program has none.
  func putAside() {
    guard hasDescriptor, stillwater_seal_memory_file(descriptor) else { return }
    bytesAside = contents()
    close(exchange(&descriptor, with: -1))
  }

  private func ownDescriptor() throws(Errno) -> Int32 {
    guard !hasDescriptor else { return descriptor }
    descriptor = Int32(try Errno.check(stillwater_make_memory_file()))
    if !bytesAside.isEmpty {
      try RealDescriptor(number: descriptor).replaceContents(with: exchange(&bytesAside, with: []))
    }
    return descriptor
  }
}

/// The flags that Swift does not import.
enum OpenFlags {
  /// `O_PATH`.
  static let pathOnly: Int32 = 0o10_000_000
  /// `O_TMPFILE`, without the `O_DIRECTORY` that is part of it.
  static let unnamed: Int32 = 0o20_000_000
  /// `AT_EMPTY_PATH`.
  static let emptyPath: Int32 = 0x1000
}
