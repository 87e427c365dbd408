import Glibc

/// What a file is ready for. `poll` and `epoll` have the same bits.
struct Readiness: OptionSet {
  static let input: Readiness = Readiness(rawValue: UInt32(POLLIN | POLLRDNORM))
  static let output: Readiness = Readiness(rawValue: UInt32(POLLOUT | POLLWRNORM))
  static let error: Readiness = Readiness(rawValue: UInt32(POLLERR))
  static let hangUp: Readiness = Readiness(rawValue: UInt32(POLLHUP))
  static let invalid: Readiness = Readiness(rawValue: UInt32(POLLNVAL))
  /// `POLLRDHUP`.
  static let endOfInput: Readiness = Readiness(rawValue: 0x2000)
  /// What is reported even if it was not asked for.
  static let unmaskable: Readiness = [.error, .hangUp, .invalid]

  let rawValue: UInt32

  /// What the kernel says of a descriptor.
  static func real(_ descriptor: Int32, asking asked: Readiness) -> Readiness {
    var entry = pollfd(
      fd: descriptor, events: Int16(truncatingIfNeeded: asked.rawValue), revents: 0)
    poll(&entry, 1, 0)
    return Readiness(rawValue: UInt32(UInt16(bitPattern: entry.revents)))
  }
}
