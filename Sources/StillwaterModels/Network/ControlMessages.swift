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
    let fits = bytes.count <= room.count
    if fits { room.copyBytes(from: bytes) } else { header.msg_flags |= Int32(MSG_CTRUNC) }
    header.msg_controllen = fits ? bytes.count : 0
  }

  private mutating func add(_ type: Int32, level: Int32, _ data: [UInt8]) {
    var head = cmsghdr()
    (head.cmsg_len, head.cmsg_level, head.cmsg_type) = (
      MemoryLayout<cmsghdr>.size + data.count, level, type
    )
    // Each message begins at a whole word.
    bytes += withUnsafeBytes(of: head, Array.init) + data + repeatElement(0, count: -data.count & 7)
  }
}
