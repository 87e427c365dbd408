import Glibc

/// One call of `select`, which is made as a `poll`.
struct SelectCall {
  /// For each of the three sets, what a `poll` asks, and which of its answers count.
  private static let events: [(asked: Int32, ready: Int32)] = [
    (POLLIN, POLLIN | POLLHUP | POLLERR), (POLLOUT, POLLOUT | POLLERR), (POLLPRI, POLLPRI),
  ]

  /// The descriptors are below this.
  let limit: Int32
  /// Each is an `fd_set`, with one bit for each descriptor.
  let sets: [UnsafeMutablePointer<UInt8>?]

  /// Returns how many are ready, and leaves only those in the sets. `poll` returns a result of a hook.
  func perform(with poll: (UnsafeMutableBufferPointer<pollfd>) -> Int) -> Int {
    var entries = (0..<max(0, min(limit, FD_SETSIZE))).compactMap { descriptor -> pollfd? in
      let asked = zip(sets, Self.events).reduce(0) { asked, pair in
        (pair.0?[Int(descriptor / 8)] ?? 0) >> (descriptor % 8) & 1 == 0
          ? asked : asked | pair.1.asked
      }
      return asked == 0 ? nil : pollfd(fd: descriptor, events: Int16(asked), revents: 0)
    }
    let result = entries.withUnsafeMutableBufferPointer { poll($0) }
    guard result >= 0 else { return result }
    if entries.contains(where: { Int32($0.revents) & POLLNVAL != 0 }) { return -Int(EBADF) }
    var readyCount = 0
    for entry in entries {
      for (set, events) in zip(sets, Self.events) where Int32(entry.events) & events.asked != 0 {
        if Int32(entry.revents) & events.ready != 0 {
          readyCount += 1
        } else {
          set?[Int(entry.fd / 8)] &= ~(1 << (entry.fd % 8))
        }
      }
    }
    return readyCount
  }
}
