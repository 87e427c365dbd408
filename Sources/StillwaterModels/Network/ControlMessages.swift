import Glibc

/// What `recvmsg` tells of a datagram besides its bytes, as the socket's options ask.
struct ControlMessages {
  private static let loopbackInterface: [UInt8] = withUnsafeBytes(of: Int32(1), Array.init)
  private static let (version4, version6): (Int32, Int32) = (Int32(IPPROTO_IP), Int32(IPPROTO_IPV6))
  private static let unmodelled: [(level: Int32, name: Int32)] = [
    (SOL_SOCKET, SO_TIMESTAMP), (SOL_SOCKET, SO_TIMESTAMPNS), (version4, IP_RECVTTL),
    (version4, IP_RECVTOS),
    (version4, IP_RECVORIGDSTADDR), (version6, IPV6_RECVHOPLIMIT), (version6, IPV6_RECVTCLASS),
  ]

  private var bytes: [UInt8] = []

  /// Each message begins at a whole word. The last need not have room to end at one.
  private var padding: Int { -bytes.count & 7 }

  /// `nil` if the options ask for something other than the address that the datagram was sent to.
  init?(ofDatagramTo target: SocketAddress, options: SocketOptions) {
    guard !Self.unmodelled.contains(where: { options.isOn($0.name, level: $0.level) }) else {
      return nil
    }
    if options.isOn(IPV6_RECVPKTINFO, level: Self.version6) {
      add(IPV6_PKTINFO, level: Self.version6, target.host + Self.loopbackInterface)
    }
    if target.isVersion4 && options.isOn(IP_PKTINFO, level: Self.version4) {
      add(
        IP_PKTINFO, level: Self.version4,
        Self.loopbackInterface + target.host[12...] + target.host[12...])
    }
  }

  func write(to header: inout msghdr) {
    let room = UnsafeMutableRawBufferPointer(
      start: header.msg_control, count: header.msg_control == nil ? 0 : header.msg_controllen)
    guard bytes.count <= room.count else {
      (header.msg_flags, header.msg_controllen) = (header.msg_flags | Int32(MSG_CTRUNC), 0)
      return
    }
    room.copyBytes(from: bytes)
    header.msg_controllen = min(room.count, bytes.count + padding)
  }

  private mutating func add(_ type: Int32, level: Int32, _ data: [UInt8]) {
    var head = cmsghdr()
    (head.cmsg_len, head.cmsg_level, head.cmsg_type) = (
      MemoryLayout<cmsghdr>.size + data.count, level, type
    )
    bytes += repeatElement(0, count: padding) + withUnsafeBytes(of: head, Array.init) + data
  }
}
