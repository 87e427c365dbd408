import CInterpose
import Glibc

/// An IP address and a port.
struct SocketAddress: Equatable, CustomStringConvertible {
  /// `getsockname` or `getpeername`.
  typealias Query = (Int32, UnsafeMutablePointer<sockaddr>, UnsafeMutablePointer<socklen_t>) ->
    Int32

  private static let version4Prefix: [UInt8] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff]

  /// Sixteen bytes. An IPv4 address is in its mapped form.
  private(set) var host: [UInt8]
  var port: UInt16

  /// The wildcard address, with no port.
  init(anyOf family: Int32) {
    host =
      (family == AF_INET ? Self.version4Prefix : Array(repeating: 0, count: 12)) + [0, 0, 0, 0]
    port = 0
  }

  init(version4 text: String) {
    (host, port) = (Self.version4Prefix + text.split(separator: ".").compactMap { UInt8($0) }, 0)
  }

  init(_ address: UnsafeRawBufferPointer, family: Int32) throws(Errno) {
    // The port is at the same place in both.
    let range = family == AF_INET ? 4..<8 : 8..<24
    guard address.count >= max(range.upperBound, MemoryLayout<sockaddr_in>.size) else {
      throw Errno(EINVAL)
    }
    guard address.loadUnaligned(as: sa_family_t.self) == family else { throw Errno(EAFNOSUPPORT) }
    host = (family == AF_INET ? Self.version4Prefix : []) + address[range]
    port = UInt16(bigEndian: address.loadUnaligned(fromByteOffset: 2, as: UInt16.self))
  }

  /// The `sockaddr` of either end of a socket, of any family.
  static func bytes(of socket: Int32, by query: Query) -> [UInt8]? {
    var storage = sockaddr_storage()
    return withUnsafeMutableBytes(of: &storage) { bytes in
      var size = socklen_t(bytes.count)
      guard let start = bytes.bindMemory(to: sockaddr.self).baseAddress,
        query(socket, start, &size) == 0
      else { return nil }
      return Array(bytes.prefix(Int(size)))
    }
  }

  var isVersion4: Bool { host.starts(with: Self.version4Prefix) }
  var isWildcard: Bool { host.suffix(isVersion4 ? 4 : 16).allSatisfy { $0 == 0 } }
  var family: Int32 { isVersion4 ? AF_INET : AF_INET6 }

  /// The loopback address of the same family, with the same port.
  var loopback: SocketAddress {
    var address = SocketAddress(anyOf: family)
    address.host.replaceSubrange(12..., with: [isVersion4 ? 127 : 0, 0, 0, 1])
    address.port = port
    return address
  }

  var isLoopback: Bool { isVersion4 ? host[12] == 127 : self == loopback }

  /// Whether it is one of this machine's.
  var isLocal: Bool {
    if isWildcard || isLoopback { return true }
    let probe = socket(family, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    defer { close(probe) }
    var address = self
    address.port = 0
    return address.withRaw(for: family) { bind(probe, $0, $1) } == 0
  }

  var description: String { isVersion4 ? "\(hostText):\(port)" : "[\(hostText)]:\(port)" }

  var hostText: String {
    var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
    inet_ntop(family, Array(host.suffix(isVersion4 ? 4 : 16)), &text, socklen_t(text.count))
    return String(decoding: text.prefix { $0 != 0 }.map(UInt8.init), as: UTF8.self)
  }

  func hasSameHost(as other: SocketAddress) -> Bool { host == other.host }

  /// Calls `body` with the `sockaddr` that a socket of `family` knows this by.
  func withRaw<Result>(for family: Int32, _ body: (UnsafePointer<sockaddr>, socklen_t) -> Result)
    -> Result
  {
    let head: [UInt8] =
      withUnsafeBytes(of: sa_family_t(family), Array.init)
      + withUnsafeBytes(of: port.bigEndian, Array.init)
    let zeros: [UInt8] = [0, 0, 0, 0]
    let tail: [[UInt8]] =
      family == AF_INET ? [Array(host.suffix(4)), zeros, zeros] : [zeros, host, zeros]
    let bytes: [UInt8] = head + tail.joined()
    var storage = sockaddr_storage()
    withUnsafeMutableBytes(of: &storage) { $0.copyBytes(from: bytes) }
    return withUnsafePointer(to: storage) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { body($0, socklen_t(bytes.count)) }
    }
  }

  func write(to buffer: StillwaterAddressBuffer, for family: Int32) {
    guard let room = buffer.size else { return }
    withRaw(for: family) { address, size in
      buffer.bytes?.copyMemory(from: address, byteCount: Int(min(size, room.pointee)))
      room.pointee = size
    }
  }
}
