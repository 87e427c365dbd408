import CInterpose
import Glibc

/// Tells one file from another, whatever descriptor or path leads to it.
struct FileIdentity: Equatable {
  private let device: dev_t
  private let inode: ino_t
  /// One of the `S_IF` constants.
  let type: mode_t
  /// Which device it is, if it is one.
  let specialDevice: dev_t

  init?(of descriptor: Int32) {
    self.init { fstat(descriptor, &$0) }
  }

  init?(at path: [CChar]) {
    self.init { stat(path, &$0) }
  }

  private init?(by call: (inout stat) -> Int32) {
    var status = stat()
    guard call(&status) == 0 else { return nil }
    (device, inode) = (status.st_dev, status.st_ino)
    (type, specialDevice) = (status.st_mode & S_IFMT, status.st_rdev)
  }
}

/// A descriptor as it is now. Once it has been closed, its number may come to mean another file.
struct OpenDescriptor {
  let number: Int32
  let file: FileIdentity?
  private let closeCount: UInt32

  init(_ number: Int32) {
    (self.number, file) = (number, FileIdentity(of: number))
    closeCount = stillwater_close_count(number)
  }

  /// The count misses a close that is a bare system call, and the file one that is opened again.
  var isStillOpen: Bool {
    stillwater_close_count(number) == closeCount && FileIdentity(of: number) == file
  }
}
