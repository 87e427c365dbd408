import Glibc
import StillwaterDispatch

/// The options that have been set on a socket. The real one keeps their values.
struct SocketOptions {
  private var settings: [(level: Int32, name: Int32, value: [UInt8])] = []

  /// `nil` if `socket` is none.
  static func read<Value: BitwiseCopyable>(
    _ name: Int32, level: Int32 = SOL_SOCKET, of socket: Int32
  ) -> Value? {
    withUnsafeTemporaryAllocation(of: Value.self, capacity: 1) { value in
      var size = socklen_t(MemoryLayout<Value>.size)
      return getsockopt(socket, level, name, value.baseAddress, &size) == 0 ? value[0] : nil
    }
  }

  mutating func note(_ name: Int32, level: Int32, value: UnsafeRawBufferPointer) {
    settings.removeAll { $0.level == level && $0.name == name }
    settings.append((level, name, Array(value)))
  }

  func isOn(_ name: Int32, level: Int32 = SOL_SOCKET) -> Bool {
    value(of: name, level: level).map { $0.contains { $0 != 0 } } ?? false
  }

  /// The value of an option that is an `int`, if it has been set.
  func number(_ name: Int32, level: Int32 = SOL_SOCKET) -> Int64? {
    value(of: name, level: level).map {
      $0.withUnsafeBytes { Int64($0.loadUnaligned(as: Int32.self)) }
    }
  }

  /// The size that the kernel has made of the one asked for, if one was.
  func bufferSize(_ name: Int32, of socket: Int32) -> Int? {
    value(of: name, level: SOL_SOCKET).flatMap { _ in Self.read(name, of: socket) as Int32? }
      .map(Int.init)
  }

  var resetsOnClose: Bool {
    let setting = value(of: SO_LINGER, level: SOL_SOCKET)?
      .withUnsafeBytes { $0.loadUnaligned(as: linger.self) }
    return setting.map { $0.l_onoff != 0 && $0.l_linger == 0 } ?? false
  }

  /// In nanoseconds, as it was asked for. The kernel would round it to its own ticks.
  func timeout(toWrite: Bool) -> Int64? {
    let time = value(of: toWrite ? SO_SNDTIMEO : SO_RCVTIMEO, level: SOL_SOCKET)?
      .withUnsafeBytes { $0.loadUnaligned(as: timeval.self) }
    guard let time, time.tv_sec != 0 || time.tv_usec != 0 else { return nil }
    return max(
      0, (Duration.seconds(time.tv_sec) + .microseconds(time.tv_usec)).saturatedNanoseconds)
  }

  /// An accepted socket inherits its listener's options.
  func apply(to socket: Int32) {
    for (level, name, value) in settings {
      setsockopt(socket, level, name, value, socklen_t(value.count))
    }
  }

  private func value(of name: Int32, level: Int32) -> [UInt8]? {
    settings.first { $0.level == level && $0.name == name }?.value
  }
}
