import Glibc

/// How a system call has failed.
struct Errno: Error, Equatable {
  static let wouldBlock: Errno = Errno(EAGAIN)

  let code: Int32

  init(_ code: Int32) {
    self.code = code
  }

  /// Passes on the result of a real call, or throws its `errno`.
  @discardableResult
  static func check(_ result: some BinaryInteger) throws(Errno) -> Int {
    if result < 0 { throw Errno(errno) }
    return Int(result)
  }
}
