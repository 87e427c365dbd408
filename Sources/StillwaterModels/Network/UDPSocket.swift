import CInterpose
import Glibc
import StillwaterKernel
import StillwaterRuntime

/// A UDP socket. It can send only within the run, and no datagram crosses the kernel.
final class UDPSocket: InternetSocket {
  private static let largestDatagram: Int = 65_507
  /// How much later than its time a datagram comes that the search has others overtake, in nanoseconds.
  private static let detour: Int64 = 1_000_000

  private var remote: SocketAddress?
  private var inbox: Deque<(bytes: [UInt8], sender: SocketAddress, target: SocketAddress)> = Deque()
  private var unreadSize: Int = 0
  /// What the next call reports, once.
  private var error: Errno?
  private var arrivalCount: Int = 0
  private var isShut: Bool = false

  init(family: Int32, in run: RunHandle) {
    super.init(named: "a UDP socket", family: family, in: run)
  }

  override var edgeCount: Int? { arrivalCount }

  override func readiness(for asked: Readiness) -> Readiness {
    let ready: Readiness = [
      .output, inbox.isEmpty && !isShut ? [] : .input, error == nil ? [] : .error,
    ]
    return ready.intersection(asked.union(.unmaskable))
  }

  override func countUnread() -> Int { inbox.first?.bytes.count ?? 0 }

  override func option(_ name: Int32) -> Int? {
    name == SO_ERROR ? Int(error.take()?.code ?? 0) : nil
  }

  override func willClose() {
    network.ports.unbind(self)
  }

  // MARK: - Addresses

  override func bind(to raw: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    guard address == nil else { throw Errno(EINVAL) }
    address = try network.ports.bind(self, to: SocketAddress(raw, family: family))
    return 0
  }

  /// Connecting sends nothing. Programs connect to a far address to learn their own, which the real socket then tells.
  override func connect(to raw: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    let isUndoing = raw.count >= 2 && raw.loadUnaligned(as: sa_family_t.self) == AF_UNSPEC
    remote = isUndoing ? nil : try SocketAddress(raw, family: family)
    guard let remote else { return 0 }
    guard remote.isLocal else { return nil }
    _ = try source(for: remote)
    return 0
  }

  override func getAddress(_ buffer: StillwaterAddressBuffer, ofPeer: Bool) throws(Errno) -> Int? {
    guard remote?.isLocal != false, let own = address else { return nil }
    if ofPeer && remote == nil { throw Errno(ENOTCONN) }
    var found = own
    if let remote { found = ofPeer ? remote : try source(for: remote) }
    found.write(to: buffer, for: family)
    return 0
  }

  /// Linux wakes a reader even as it reports that the socket is not connected.
  override func shutdown(_ how: Int32) throws(Errno) -> Int? {
    if how != SHUT_WR { (isShut, arrivalCount) = (true, arrivalCount + 1) }
    guard remote != nil else { throw Errno(ENOTCONN) }
    return 0
  }

  // MARK: - Datagrams

  override func read(_ message: Message) throws(Errno) -> Int {
    if let error = error.take() { throw error }
    guard let (bytes, sender, target) = inbox.first else {
      guard isShut && isBlocking else { throw .wouldBlock }
      return 0
    }
    if !message.has(MSG_PEEK) {
      inbox.remove(at: 0)
      unreadSize -= bytes.count
    }
    let length = min(bytes.count, message.count)
    bytes.prefix(length).withUnsafeBytes(message.fill)
    var size = message.header.pointee.msg_namelen
    withUnsafeMutablePointer(to: &size) {
      sender.write(
        to: StillwaterAddressBuffer(bytes: message.header.pointee.msg_name, size: $0), for: family)
    }
    message.header.pointee.msg_namelen = size
    message.header.pointee.msg_flags = length < bytes.count ? Int32(MSG_TRUNC) : 0
    if let control = ControlMessages(ofDatagramTo: target, options: options) {
      control.write(to: &message.header.pointee)
    } else if message.header.pointee.msg_controllen > 0 {
      run.refuse(.socketCall("Receiving a datagram's timestamp or header fields"))
    }
    run.note("receives \(Self.describe(datagram: bytes)) from \(name(of: sender))")
    return message.has(MSG_TRUNC) ? bytes.count : length
  }

  /// A short line of text says more of a protocol than its length does.
  private static func describe(datagram bytes: [UInt8]) -> String {
    let isText = (1...60).contains(bytes.count) && bytes.allSatisfy { (0x20...0x7e).contains($0) }
    return isText
      ? "the datagram \"\(String(decoding: bytes, as: UTF8.self))\""
      : "a datagram of \(counted(bytes.count, "byte"))"
  }

  override func write(_ message: Message) throws(Errno) -> Int {
    var named = remote
    if let name = message.address { named = try SocketAddress(name, family: family) }
    guard var target = named else { throw Errno(EDESTADDRREQ) }
    if target.isWildcard { target = target.loopback }
    let route = Route(from: host, to: target, in: run)
    // On the test's own machine, a port that the run has never had may be meant for another program.
    guard target.isLoopback, route.target != nil || network.owns(port: target.port) else {
      run.refuse(.datagram("\(target)"))
      throw Errno(EPERM)
    }
    if let error = error.take() { throw error }
    guard message.count <= Self.largestDatagram else { throw Errno(EMSGSIZE) }
    let (bytes, sender) = (message.bytes(atMost: message.count), try source(for: target))
    let what = { [self] in "\(Self.describe(datagram: bytes)) to \(name(of: target))" }
    run.note("sends \(what())")
    var delay =
      route.source == nil && route.isLocal
      ? 0 : conditions.chooseDelay(from: route.source, to: route.target)
    switch route.isLocal || isCut(route) ? 0 : run.takeLiberty(count: 3) {
    case 0: guard !isCut(route) else { return bytes.count }
    case 1:
      run.note("loses \(what())", isForced: true, by: "the network")
      return bytes.count
    default:
      run.note("holds up \(what())", isForced: true, by: "the network")
      delay += Self.detour
    }
    network.schedule(at: run.deadline(after: delay)) { [self, target] in
      deliver(bytes, from: sender, to: target, by: route)
    }
    return bytes.count
  }

  private var conditions: NetworkConditions { run.model(NetworkConditions.self) }

  private func isCut(_ route: Route) -> Bool {
    conditions.isCut(from: route.source, to: route.target)
  }

  private func name(of address: SocketAddress) -> String {
    let route = Route(from: host, to: address, in: run)
    return route.isLocal ? "\(address)" : route.target?.name ?? "the test"
  }

  /// The address that `target` sees. A socket that has none gets a port here.
  private func source(for target: SocketAddress) throws(Errno) -> SocketAddress {
    if address == nil { address = try network.ports.bind(self, to: SocketAddress(anyOf: family)) }
    var source = Route(from: host, to: target, in: run).senderAddress(
      boundTo: address, sendingTo: target)
    source.port = address?.port ?? 0
    return source
  }

  private func deliver(
    _ bytes: [UInt8], from sender: SocketAddress, to target: SocketAddress, by route: Route
  ) {
    guard !isCut(route) else { return }
    let receiver: UDPSocket? = network.ports.socket(at: target, on: route.target) {
      $0.remote.map { $0 == sender } != false
    }
    guard let receiver else {
      // Only a socket that is connected hears that nothing listens.
      if remote == target && !isCut(route.reversed) {
        (error, arrivalCount) = (Errno(ECONNREFUSED), arrivalCount + 1)
      }
      return
    }
    let room: Int32 = SocketOptions.read(SO_RCVBUF, of: receiver.descriptor) ?? .max
    guard receiver.unreadSize < room else { return }
    receiver.inbox.append((bytes, sender, target))
    (receiver.unreadSize, receiver.arrivalCount) = (
      receiver.unreadSize + bytes.count, receiver.arrivalCount + 1
    )
  }
}
