import CInterpose
import Glibc
import StillwaterRuntime

/// The calls that only a socket has. Each returns `nil` if it is to be made for real.
class Socket: OpenFile {
  var options: SocketOptions = SocketOptions()

  /// `nil` for a kind that stays real, such as a raw one.
  static func make(for descriptor: Int32, in run: RunHandle) -> Socket? {
    let family: Int32? = SocketOptions.read(SO_DOMAIN, of: descriptor)
    if family == AF_UNIX { return UnixSocket(named: "a Unix socket", in: run) }
    guard let family, family == AF_INET || family == AF_INET6 else { return nil }
    let kind: [Int32?] = [SO_PROTOCOL, SO_TYPE].map { SocketOptions.read($0, of: descriptor) }
    if kind == [Int32(IPPROTO_UDP), Int32(SOCK_DGRAM.rawValue)] {
      return UDPSocket(family: family, in: run)
    }
    return kind == [Int32(IPPROTO_TCP), Int32(SOCK_STREAM.rawValue)]
      ? TCPSocket(family: family, in: run) : nil
  }

  final override func timeout(toWrite: Bool) -> Int64? { options.timeout(toWrite: toWrite) }

  func bind(to address: UnsafeRawBufferPointer) throws(Errno) -> Int? { nil }
  func listen(backlog: Int) throws(Errno) -> Int? { nil }
  func accept(_ peer: StillwaterAddressBuffer, flags: Int32) throws(Errno) -> Int? { nil }
  func connect(to address: UnsafeRawBufferPointer) throws(Errno) -> Int? { nil }
  func shutdown(_ how: Int32) throws(Errno) -> Int? { nil }
  func getAddress(_ buffer: StillwaterAddressBuffer, ofPeer: Bool) throws(Errno) -> Int? { nil }
  /// The value of an option of the level `SOL_SOCKET`, if the real socket does not know it.
  func option(_ name: Int32) -> Int? { nil }
  func runDidEnd() {}
}
