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

  let local: SocketAddress
  let remote: SocketAddress
  let wire: Wire
  weak var socket: TCPSocket?
  var buffers: (send: Int, receive: Int) = TCPStream.defaultBuffers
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
  private var isShut: (read: Bool, write: Bool) = (false, false)

  private init(at local: SocketAddress, to remote: SocketAddress, port: UInt16, in run: RunHandle) {
    (self.local, self.remote, self.run) = (local, remote, run)
    wire = Wire(port: port, in: run)
  }

  /// Returns the client's end.
  static func pair(from source: SocketAddress, to target: SocketAddress, in run: RunHandle)
    -> TCPStream
  {
    let client = TCPStream(at: source, to: target, port: target.port, in: run)
    let server = TCPStream(at: target, to: source, port: target.port, in: run)
    (client.server, client.peer, server.peer) = (server, server, client)
    (client.wire.destination, server.wire.destination) = (server, client)
    return client
  }

  var isConnected: Bool { phase == .open && !(hasPeerFinished && isShut.write) }
  var isLive: Bool { phase != .broken && !(isClosed && peer?.isClosed != false) }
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
    if input.count > 0 { readiness.formUnion(.input) }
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
    timeout = after(seconds: Self.connectTimeout) { $0.fail(with: ETIMEDOUT) }
  }

  /// Returns how many bytes have arrived, which the program may rely on from then on.
  @discardableResult
  func revealInput() -> Int {
    input.reveal(input.count)
    return input.count
  }

  func read(_ message: Message) throws(Errno) -> Int {
    var length = min(message.count, input.count)
    guard length > 0 else {
      if hasPeerFinished || message.count == 0 { return 0 }
      if let error = error.take() { throw error }
      if isInputOver { return 0 }
      throw .wouldBlock
    }
    if !message.has(MSG_WAITALL) { length = split(length) }
    if !message.has(MSG_TRUNC) { input.copy(length, into: message) }
    if message.has(MSG_PEEK) { input.reveal(length) } else { consume(length) }
    return length
  }

  func write(_ message: Message) throws(Errno) -> Int {
    if message.progress == 0, let error = error.take() { throw error }
    if isOutputOver { throw Errno(EPIPE) }
    guard phase == .open, backlog < capacity else { throw .wouldBlock }
    let bytes = message.bytes(atMost: capacity - backlog)
    guard !bytes.isEmpty else { return 0 }
    backlog += bytes.count
    run.note("sends \(counted(bytes.count, "byte")) to \(remote)")
    wire.send(.bytes(bytes))
    return bytes.count
  }

  func shutdown(read: Bool, write: Bool) throws(Errno) {
    if phase == .connecting { return fail(with: ECONNRESET) }
    guard isConnected else { throw Errno(ENOTCONN) }
    let endsOutput = write && !isShut.write
    isShut = (isShut.read || read, isShut.write || write)
    edgeCount += 1
    if endsOutput { wire.send(.end) }
  }

  /// Input that was never read makes it a reset, as it does for real.
  func close(abruptly: Bool = false) {
    isClosed = true
    timeout.take()?.cancel()
    guard phase == .open else {
      phase = .broken
      return
    }
    run.note("closes its connection to \(remote)")
    if abruptly || input.count > 0 { return sendReset() }
    try? shutdown(read: true, write: true)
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
    switch (segment, phase) {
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
    guard let listener = network.listener(at: local) else {
      network.noteRefusal(at: local)
      isClosed = true
      return sendReset()
    }
    guard listener.hasRoom else {
      timeout = after(seconds: seconds) { $0.answerCall(retryingAfter: 2 * seconds) }
      return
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
    let splits: [Int] = run.caller == nil ? [] : input.splits(ofRead: length)
    guard !splits.isEmpty, run.choose(count: 2) == 1 else {
      run.note("reads \(counted(length, "byte")) from \(remote)")
      return length
    }
    let part = splits[run.choose(count: splits.count)]
    run.note("reads only \(part) of \(length) bytes from \(remote)", isForced: true)
    // The rest is still to arrive, as far as the program can tell.
    edgeCount += 1
    return part
  }

  private func after(seconds: Int64, _ action: @escaping (TCPStream) -> Void) -> Alarm {
    let alarm = Alarm { [self] in
      action(self)
      run.model(DescriptorModel.self).waits.review()
    }
    run.setTimer(alarm, at: run.deadline(after: seconds * Self.second))
    return alarm
  }
}
