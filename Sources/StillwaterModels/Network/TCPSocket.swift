import CInterpose
import Glibc
import StillwaterRuntime

/// A TCP socket. The kernel's TCP does not repeat under load, so the real socket is never connected.
final class TCPSocket: InternetSocket {
  private(set) var listener: TCPListener?
  private(set) var stream: TCPStream?

  /// Whether a `connect` has yet to report how it went.
  private var owesOutcome: Bool = false
  /// Whether the program named its port, and did not ask for a free one.
  private var hasChosenPort: Bool = false
  private var isBrokenDown: Bool = false

  init(family: Int32, in run: RunHandle) {
    super.init(named: "a socket", family: family, in: run)
  }

  private var buffers: (send: Int, receive: Int) {
    (
      options.bufferSize(SO_SNDBUF, of: descriptor) ?? TCPStream.defaultBuffers.send,
      options.bufferSize(SO_RCVBUF, of: descriptor) ?? TCPStream.defaultBuffers.receive
    )
  }

  override var name: String {
    stream.map { "the connection to \($0.remoteName)" } ?? address.map { "the listener at \($0)" }
      ?? super.name
  }

  override var edgeCount: Int? { stream?.edgeCount ?? listener?.edgeCount ?? 0 }

  override func awaited(toWrite: Bool) -> String {
    guard let stream else { return "a connection to \(address?.description ?? name)" }
    let peer =
      stream.peer?.socket?.user?.name.map { "\($0) at \(stream.remoteName)" } ?? stream.remoteName
    return stream.phase == .connecting
      ? "an answer from \(peer)" : toWrite ? "\(peer) to read" : "bytes from \(peer)"
  }

  override func readiness(for asked: Readiness) -> Readiness {
    var readiness: Readiness = stream?.readiness ?? [.output, .hangUp]
    if let listener {
      readiness = !listener.isEmpty ? .input : listener.isOpenToOutside ? realInput : []
    }
    if isBrokenDown { readiness.formUnion([.error, .hangUp]) }
    return readiness.intersection(asked.union(.unmaskable))
  }

  override func noteReported(_ readiness: Readiness) {
    if !readiness.isDisjoint(with: [.endOfInput, .hangUp]) { stream?.revealInput() }
  }

  override func countUnread() throws(Errno) -> Int {
    guard listener == nil else { throw Errno(EINVAL) }
    return stream?.revealInput() ?? 0
  }

  override func estimateUnread() -> Int { stream?.unreadCount ?? 1 }

  override func read(_ message: Message) throws(Errno) -> Int {
    guard let stream else { throw Errno(ENOTCONN) }
    try refuseUrgentData(in: message)
    message.header.pointee.msg_namelen = 0
    (message.header.pointee.msg_controllen, message.header.pointee.msg_flags) = (0, 0)
    return try stream.read(message)
  }

  override func write(_ message: Message) throws(Errno) -> Int {
    guard let stream else { throw Errno(EPIPE) }
    try refuseUrgentData(in: message)
    return try stream.write(message)
  }

  override func willClose() {
    listener.take()?.close()
    if address != nil && stream?.wouldCloseFirst == true { network.ports.linger(self) }
    stream?.close(abruptly: options.resetsOnClose)
    network.ports.unbind(self)
  }

  override func vanish() {
    stream?.vanish()
    while let pending = listener?.take() { pending.vanish() }
  }

  override func runDidEnd() {
    // The next run may need the same real port.
    if listener?.isOpenToOutside == true { Glibc.shutdown(descriptor, Int32(SHUT_RDWR)) }
    guard stream != nil else { return }
    for descriptor in descriptors { DescriptorClaims.outliveRun(descriptor) }
  }

  // MARK: - Addresses and options

  override func sharesPort(with other: InternetSocket) -> Bool {
    let both = { [self] (name: Int32) in options.isOn(name) && other.options.isOn(name) }
    return both(SO_REUSEPORT) || (both(SO_REUSEADDR) && listener == nil)
  }

  override func getAddress(_ buffer: StillwaterAddressBuffer, ofPeer: Bool) throws(Errno) -> Int? {
    if ofPeer && stream?.isConnected != true { throw Errno(ENOTCONN) }
    guard let found = ofPeer ? stream?.remote : stream?.local ?? address else { return nil }
    found.write(to: buffer, for: family)
    return 0
  }

  override func option(_ name: Int32) -> Int? {
    switch name {
    case SO_ERROR: Int(stream?.error.take()?.code ?? (isBrokenDown ? ECONNABORTED : 0))
    case SO_ACCEPTCONN: listener == nil ? 0 : 1
    default: nil
    }
  }

  func noteOptionsChanged() {
    listener?.buffers = buffers
    guard let stream else { return }
    (stream.buffers, stream.lowWater) = (
      buffers, max(1, min(Int(options.number(SO_RCVLOWAT) ?? 1), buffers.receive))
    )
    stream.timeouts.settings = PeerTimeouts.Settings(options)
    stream.reviewTimeouts()
  }

  override func bind(to raw: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    let wanted = try SocketAddress(raw, family: family)
    guard address == nil, stream == nil else { throw Errno(EINVAL) }
    address = try network.ports.bind(self, to: wanted)
    hasChosenPort = wanted.port != 0
    return 0
  }

  // MARK: - As a server

  override func listen(backlog: Int) throws(Errno) -> Int? {
    guard stream == nil else { throw Errno(EINVAL) }
    if let address {
      try network.ports.checkForConflict(of: self, at: address)
    } else {
      address = try network.ports.bind(self, to: SocketAddress(anyOf: family))
    }
    listener = listener ?? TCPListener(backlog: 0, buffers: buffers)
    listener?.backlog = (0...Int(SOMAXCONN)).contains(backlog) ? backlog : Int(SOMAXCONN)
    return 0
  }

  override func accept(_ peer: StillwaterAddressBuffer, flags: Int32) throws(Errno) -> Int? {
    var call = BlockingCall(file: self, isWrite: false)
    let what = { [self] in awaited(toWrite: false) }
    return try call.repeating(waitingFor: what) { () throws(Errno) in
      guard let listener else { throw Errno(EINVAL) }
      if listener.isEmpty && listener.isOpenToOutside && !realInput.isEmpty {
        return network.admitRealCaller(try Errno.check(stillwater_accept(descriptor, peer, flags)))
      }
      guard !listener.isEmpty else { throw .wouldBlock }
      let real = try Errno.check(socket(family, Int32(SOCK_STREAM.rawValue) | flags, 0))
      let accepted = TCPSocket(family: family, in: run)
      options.apply(to: Int32(real))
      run.model(DescriptorModel.self).add(accepted, at: Int32(real))
      (accepted.options, accepted.user) = (options, user)
      listener.take().map(accepted.attach)
      accepted.address = accepted.stream?.local
      accepted.stream?.remote.write(to: peer, for: family)
      network.ports.add(accepted)
      return Int(accepted.descriptor)
    }
  }

  /// Has the real socket listen too, if the port is free, so that real work can connect to it.
  func openToOutside() {
    guard let listener, !listener.isOpenToOutside, let address else { return }
    // The same port is used again in the next run.
    ReservedPorts.allowSharing(descriptor)
    listener.isOpenToOutside =
      address.withRaw(for: family) { Glibc.bind(descriptor, $0, $1) } == 0
      && Glibc.listen(descriptor, Int32(listener.backlog)) == 0
    guard !hasChosenPort else { return }
    // Every run of this process is given the same free ports, so no other may go on meanwhile.
    run.process.keepOtherRunsWaiting()
    if !listener.isOpenToOutside {
      run.stop(with: .escaped(.portTaken("\(address)"), place: .unknown))
    }
  }

  // MARK: - As a client

  override func connect(to raw: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    if stream == nil {
      guard listener == nil else { throw Errno(EISCONN) }
      var target = try SocketAddress(raw, family: family)
      if target.isWildcard { target = target.loopback }
      guard target.isLocal else {
        run.refuse(.host("\(target)"))
        throw Errno(ENETUNREACH)
      }
      try beginConnecting(to: target)
      guard isBlocking else { throw Errno(EINPROGRESS) }
    }
    guard owesOutcome, let stream else { throw Errno(EISCONN) }
    if stream.phase == .connecting {
      var call = BlockingCall(file: self, isWrite: true)
      guard isBlocking else { throw Errno(EALREADY) }
      guard call.wait(for: { [self] in awaited(toWrite: true) }) else { throw Errno(EINPROGRESS) }
    }
    owesOutcome = false
    guard stream.phase == .broken else { return 0 }
    self.stream = nil
    stream.close()
    throw stream.error ?? Errno(ECONNABORTED)
  }

  override func shutdown(_ how: Int32) throws(Errno) -> Int? {
    guard (0...2).contains(how) else { throw Errno(EINVAL) }
    if listener != nil {
      if how != SHUT_WR { listener.take()?.close() }
      return 0
    }
    guard let stream else { throw Errno(ENOTCONN) }
    try stream.shutdown(read: how != SHUT_WR, write: how != SHUT_RD)
    return 0
  }

  /// Gives whoever watches the socket a reason to close it.
  func breakDown() {
    isBrokenDown = true
    stream?.breakDown()
  }

  private func beginConnecting(to target: SocketAddress) throws(Errno) {
    let route = Route(from: host, to: target, in: run)
    var source = route.senderAddress(boundTo: address, sendingTo: target)
    source.port = if let address { address.port } else { try network.ports.clientPort() }
    attach(network.connect(from: source, to: target, by: route))
    owesOutcome = true
    run.note(
      route.isLocal
        ? "connects from \(source) to \(target)"
        : "connects to \(stream?.remoteName ?? "") at \(target)")
    stream?.connect()
  }

  private func attach(_ stream: TCPStream) {
    (self.stream, stream.socket) = (stream, self)
    noteOptionsChanged()
    DescriptorClaims.add(descriptor, as: .connection, for: run)
  }

  private var realInput: Readiness { Readiness.real(descriptor, asking: .input) }

  private func refuseUrgentData(in message: Message) throws(Errno) {
    guard message.has(MSG_OOB) else { return }
    run.stop(with: .escaped(.socketCall("`MSG_OOB`"), place: .here))
    throw Errno(EOPNOTSUPP)
  }
}
