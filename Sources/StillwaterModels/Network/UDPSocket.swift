import Glibc
import StillwaterRuntime

/// A UDP socket, which stays the kernel's as a pipe does. It can send only to another of the run's, on loopback.
final class UDPSocket: Socket {
  /// In milliseconds. The kernel delivers within the call, unless it is very busy.
  private static let patienceWithDelivery: Int32 = 100

  private let family: Int32
  /// Whether it has asked for a port that other programs may have too, and so may get their datagrams.
  private var sharesPort: Bool = false

  init(family: Int32, in run: RunHandle) {
    self.family = family
    super.init(named: "a UDP socket", in: run)
    run.model(Network.self).add(self)
  }

  func receives(at target: SocketAddress) -> Bool {
    guard !sharesPort, !descriptors.isEmpty, let own = address(by: getsockname) else {
      return false
    }
    return own.port == target.port && own.family == target.family
      && (own.isWildcard || own.hasSameHost(as: target))
  }

  override func bind(to address: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    if try SocketAddress(address, family: family).port != 0 {
      run.noteRealEffect()
      sharesPort = options.isOn(SO_REUSEADDR) || options.isOn(SO_REUSEPORT)
    }
    return nil
  }

  override func read(_ message: Message) throws(Errno) -> Int {
    if sharesPort, let own = address(by: getsockname) {
      run.refuse(.outsideSocket("it shares the UDP port of \(own) with other programs"))
      throw Errno(EPERM)
    }
    return try Errno.check(recvmsg(descriptor, message.header, message.flags | Int32(MSG_DONTWAIT)))
  }

  override func write(_ message: Message) throws(Errno) -> Int {
    var target = address(by: getpeername)
    if let name = message.address { target = try SocketAddress(name, family: family) }
    guard let target else { throw Errno(EDESTADDRREQ) }
    guard target.isLoopback, let receiver = run.model(Network.self).udpSocket(at: target) else {
      run.refuse(.datagram("\(target)"))
      throw Errno(EPERM)
    }
    let count = try Errno.check(
      sendmsg(descriptor, message.header, message.flags | Int32(MSG_DONTWAIT)))
    var arrival = pollfd(fd: receiver.descriptor, events: Int16(POLLIN), revents: 0)
    poll(&arrival, 1, Self.patienceWithDelivery)
    return count
  }

  private func address(by call: SocketAddress.Query) -> SocketAddress? {
    SocketAddress.bytes(of: descriptor, by: call)?.withUnsafeBytes {
      try? SocketAddress($0, family: family)
    }
  }
}
