import Glibc
import StillwaterKernel
import StillwaterRuntime

/// One end of a TCP connection, with the states and errors that Linux gives it.
final class TCPStream {
  enum Phase {
    case connecting, open
    /// It was refused, reset or timed out.
    case broken
  }

  /// The most that Linux lets them grow to by default, so that no program blocks that would not.
  static let defaultBuffers: (send: Int, receive: Int) = (4 << 20, 128 << 10)
  /// Linux repeats a call after 1, 2, 4 and so on seconds, and gives up after this many.
  private static let connectTimeout: Int64 = 127
  private static let second: Int64 = 1_000_000_000
  /// A new connection's buffer for sending is far smaller than it may grow to be, but no smaller than this.
  private static let surelyAccepted: Int = 64 << 10

  let local: SocketAddress
  let remote: SocketAddress
  let wire: Wire
  weak var socket: TCPSocket?
  var buffers: (send: Int, receive: Int) = TCPStream.defaultBuffers
  /// How many bytes must have arrived before it is readable.
  var lowWater: Int = 1
  var timeouts: PeerTimeouts = PeerTimeouts()
  /// What the next call reports, once.
  var error: Errno?
  private(set) weak var peer: TCPStream?
  private(set) var phase: Phase = .connecting
  private(set) var isClosed: Bool = false
  private(set) var edgeCount: Int = 0

  private let run: RunHandle
  /// A client's end keeps the server's, which has no socket until it is accepted.
  private var server: TCPStream?
  private weak var listener: TCPListener?
  private var timeout: Alarm?
  private var input: ReceiveBuffer = ReceiveBuffer()
  /// The bytes that have been written here, and not yet read at the other end.
  private var backlog: Int = 0
  private var hasPeerFinished: Bool = false
  /// Whether its host has lost power, and so knows nothing of the connection.
  private var hasVanished: Bool = false
  private var hasShutFirst: Bool = false
  private var isShut: (read: Bool, write: Bool) = (false, false)

  private init(
    at local: SocketAddress, to remote: SocketAddress, through wire: Wire, in run: RunHandle
  ) {
    (self.local, self.remote, self.wire, self.run) = (local, remote, wire, run)
  }

  /// Returns the client's end.
  static func pair(
    from source: SocketAddress, to target: SocketAddress, by route: Route, in run: RunHandle
  )
    -> TCPStream
  {
    let client = TCPStream(
      at: source, to: target, through: Wire(route, port: target.port, in: run), in: run)
    let server = TCPStream(
      at: target, to: source, through: Wire(route.reversed, port: target.port, in: run), in: run)
    (client.server, client.peer, server.peer) = (server, server, client)
    (client.wire.destination, server.wire.destination) = (server, client)
    return client
  }

  var isConnected: Bool { phase == .open && !(hasPeerFinished && isShut.write) }
  var isLive: Bool { phase != .broken && !(isClosed && peer?.isClosed != false) }
  var hasTraffic: Bool { !wire.isEmpty || peer?.wire.isEmpty == false }
  /// Whether closing it now would make this the end that closes first, in good order.
  var wouldCloseFirst: Bool { phase == .open && (isShut.write ? hasShutFirst : !hasPeerFinished) }
  /// The other end, for a report. That of another machine goes by the host's name.
  var remoteName: String {
    wire.route.isLocal ? "\(remote)" : wire.route.target?.name ?? "the test"
  }
  var unreadCount: Int { input.count }
  private var isInputOver: Bool { hasPeerFinished || isShut.read || phase == .broken }
  private var isOutputOver: Bool { isShut.write || phase == .broken }
  private var capacity: Int { buffers.send + (peer?.buffers.receive ?? 0) }
  /// Linux wakes a writer when a third of its buffer is free.
  private var hasRoom: Bool { capacity - backlog >= buffers.send / 3 }

  var readiness: Readiness {
    var readiness: Readiness = error == nil ? [] : .error
    if isInputOver { readiness.formUnion([.input, .endOfInput]) }
    if isInputOver && isOutputOver { readiness.insert(.hangUp) }
    if input.count >= lowWater { readiness.formUnion(.input) }
    if isOutputOver || (phase == .open && hasRoom) { readiness.formUnion(.output) }
    return readiness
  }

  /// Both ends, for a report.
  var summary: String { "from \(state) to \(peer?.state ?? "\(remote)")" }

  private var state: String {
    let facts: [String?] = [
      socket?.user?.name, phase == .connecting ? "connecting" : nil,
      isClosed ? "closed" : isShut.write ? "done writing" : nil,
      phase == .open && socket == nil && !isClosed ? "not accepted" : nil,
      input.count > 0 ? "\(counted(input.count, "byte")) unread" : nil,
    ]
    let known = facts.compactMap(\.self)
    return known.isEmpty ? "\(local)" : "\(local) (\(known.joined(separator: ", ")))"
  }

  // MARK: - The program's calls

  func connect() {
    wire.send(.call)
    guard phase == .connecting else { return }
    let limit = min(Self.connectTimeout * Self.second, timeouts.settings.userTimeout ?? .max)
    setTimeout(after: limit) { $0.fail(with: ETIMEDOUT) }
  }

  /// Returns how many bytes have arrived, which the program may rely on from then on.
  @discardableResult
  func revealInput() -> Int {
    input.reveal(input.count)
    return input.count
  }

  func read(_ message: Message) throws(Errno) -> Int {
    if message.progress == 0 && input.count > 0 { meetReset() }
    var length = min(message.count, input.count)
    let waits =
      !message.has(MSG_DONTWAIT) && !isInputOver && lowWater > 1 && socket?.isBlocking == true
    let least = waits ? min(lowWater, message.count) : 1
    guard length >= max(1, least) else {
      if hasPeerFinished || message.count == 0 { return 0 }
      if let error = error.take() { throw error }
      if isInputOver { return 0 }
      throw .wouldBlock
    }
    input.reveal(min(lowWater, input.count))
    if !message.has(MSG_WAITALL) { length = split(length) }
    if !message.has(MSG_TRUNC) { input.copy(length, into: message) }
    if message.has(MSG_PEEK) { input.reveal(length) } else { consume(length) }
    return length
  }

  func write(_ message: Message) throws(Errno) -> Int {
    if message.progress == 0 { meetReset() }
    if message.progress == 0, let error = error.take() { throw error }
    if isOutputOver { throw Errno(EPIPE) }
    guard phase == .open, backlog < capacity else { throw .wouldBlock }
    let bytes = message.bytes(atMost: room(for: message))
    guard !bytes.isEmpty else { return 0 }
    backlog += bytes.count
    run.note("sends \(counted(bytes.count, "byte")) to \(remoteName)")
    wire.send(.bytes(bytes))
    reviewTimeouts(hasSent: true)
    return bytes.count
  }

  func shutdown(read: Bool, write: Bool) throws(Errno) {
    if phase == .connecting { return fail(with: ECONNRESET) }
    guard isConnected else { throw Errno(ENOTCONN) }
    let endsOutput = write && !isShut.write
    isShut = (isShut.read || read, isShut.write || write)
    edgeCount += 1
    guard endsOutput else { return }
    hasShutFirst = !hasPeerFinished
    wire.send(.end)
  }

  /// Input that was never read makes it a reset, as it does for real.
  func close(abruptly: Bool = false) {
    isClosed = true
    timeout.take()?.cancel()
    guard phase == .open else {
      phase = .broken
      return
    }
    run.note("closes its connection to \(remoteName)")
    if abruptly || input.count > 0 { return sendReset() }
    try? shutdown(read: true, write: true)
  }

  // MARK: - The network's

  /// Call it when a partition has begun or ended, and when a host has lost power or got it back.
  func conditionsDidChange() {
    wire.pump()
    reviewTimeouts(hasSent: !wire.isEmpty)
  }

  func reviewTimeouts(hasSent: Bool = false) {
    guard phase == .open, !isClosed, let peer, timeouts.areSet || timeout != nil else { return }
    timeout.take()?.cancel()
    guard
      let (time, code) = timeouts.failure(
        at: run.now, isCutOff: wire.isCut || peer.wire.isCut, hasForgotten: peer.hasVanished,
        hasSent: hasSent)
    else { return }
    setTimeout(after: max(0, time - run.now)) { stream in
      stream.wire.clear()
      stream.fail(with: code)
    }
  }

  func vanish() {
    // A call that has yet to arrive has no state there to lose.
    guard socket != nil || phase != .connecting || listener != nil else { return }
    (phase, isClosed, hasVanished) = (.broken, true, true)
    timeout.take()?.cancel()
    // What a partition holds up has never left the host.
    if wire.isCut { wire.clear() }
  }

  /// Resets both ends.
  func breakConnection() {
    breakDown()
    peer?.breakDown()
  }

  /// A reset that comes from neither end.
  func breakDown() {
    guard phase == .open || peer?.phase != .connecting else { return }
    wire.clear()
    receive(.reset)
  }

  // MARK: - The other end's

  func receive(_ segment: Wire.Segment) {
    edgeCount += 1
    timeouts.lastHeard = run.now
    switch (segment, phase) {
    case (.end, _) where hasVanished: sendReset()
    case (.call, _): answerCall(retryingAfter: 1)
    case (.answer, .connecting):
      phase = .open
      timeout.take()?.cancel()
      wire.send(.confirmation)
    case (.confirmation, .connecting) where listener != nil:
      phase = .open
      listener?.admit(self)
    case (.bytes(let bytes), .open) where !(isShut.read && isShut.write): input.append(bytes)
    case (.end, .open): hasPeerFinished = true
    case (.reset, .connecting): fail(with: ECONNREFUSED)
    case (.reset, .open) where isConnected: fail(with: hasPeerFinished ? EPIPE : ECONNRESET)
    case (.reset, _), (.end, _): break
    case (.answer, _), (.confirmation, _), (.bytes, _): sendReset()
    }
  }

  private func answerCall(retryingAfter seconds: Int64) {
    guard peer?.phase == .connecting else { return close() }
    let network = run.model(Network.self)
    guard
      let listener = network.ports.socket(
        at: local, on: wire.route.source, where: { (socket: TCPSocket) in socket.listener != nil })?
        .listener
    else {
      if wire.route.source == nil { network.noteRefusal(at: local) }
      isClosed = true
      return sendReset()
    }
    guard listener.hasRoom else {
      return setTimeout(after: seconds * Self.second) { $0.answerCall(retryingAfter: 2 * seconds) }
    }
    (self.listener, buffers) = (listener, listener.buffers)
    wire.send(.answer)
  }

  private func sendReset() {
    if phase != .broken { fail(with: ECONNRESET) }
    wire.send(.reset)
  }

  private func fail(with code: Int32) {
    (phase, error) = (.broken, Errno(code))
    if socket == nil && listener?.holds(self) != true { isClosed = true }
    edgeCount += 1
    timeout.take()?.cancel()
  }

  private func consume(_ length: Int) {
    input.remove(length)
    guard let peer else { return }
    if !peer.hasRoom { peer.edgeCount += 1 }
    peer.backlog -= length
  }

  /// Lets a search end the read early.
  private func split(_ length: Int) -> Int {
    let splits: [Int] =
      run.caller == nil
      ? []
      : run.isOfUnmodifiedTest
        ? input.splitsBetweenDeliveries(ofRead: length) : input.splits(ofRead: length)
    guard !splits.isEmpty, run.choose(count: 2) == 1 else {
      run.note("reads \(counted(length, "byte")) from \(remoteName)")
      return length
    }
    let part = splits[run.choose(count: splits.count)]
    run.note("reads only \(part) of \(length) bytes from \(remoteName)", isForced: true)
    // The rest is still to arrive, as far as the program can tell.
    edgeCount += 1
    return part
  }

  /// A search may have a large write that does not wait be short, as it is while the buffer has yet to grow.
  private func room(for message: Message) -> Int {
    let (most, least) = (capacity - backlog, max(Self.surelyAccepted - backlog, 1_024))
    guard message.has(MSG_DONTWAIT) || socket?.isBlocking == false else { return most }
    // Such a call has had all that it gets.
    guard message.progress == 0 else { return 0 }
    guard min(most, message.count) > least else { return most }
    guard run.takeLiberty(count: 2) == 1 else { return most }
    run.note("can send only \(least) of \(message.count) bytes at once", isForced: true)
    edgeCount += 1
    return least
  }

  private func meetReset() {
    guard phase == .open,
      run.meetsFault(
        .connectionReset, named: "connection reset",
        deed: "has its connection to \(remoteName) reset")
    else { return }
    input.remove(input.count)
    breakConnection()
  }

  private func setTimeout(after delay: Int64, _ action: @escaping (TCPStream) -> Void) {
    timeout = run.model(Network.self).schedule(at: run.deadline(after: delay)) { [self] in
      action(self)
    }
  }
}
