import Glibc
import StillwaterRuntime

/// A run's own ports, and the connections between them.
final class Network: Model, NetworkTraffic {
  private static let clientPorts: ClosedRange<UInt16> = 40_001...60_999

  private let run: RunHandle
  private var bound: [TCPSocket] = []
  private var unixSockets: [UnixSocket] = []
  private var udpSockets: [UDPSocket] = []
  /// The clients' ends, oldest first. Each keeps its server's.
  private var connections: [TCPStream] = []
  private var portsEverBound: Set<UInt16> = []
  private var refused: [String] = []
  private var realCallers: [OpenDescriptor] = []
  private var givenCounts: (listeners: Int, clients: Int) = (0, 0)

  init(run: RunHandle) {
    self.run = run
    run.model(NetworkConditions.self).traffic = self
    run.beforeRealWork { [unowned self] in
      for socket in bound { socket.openToOutside() }
    }
  }

  // MARK: - Ports

  /// Returns the address with its port filled in.
  func bind(_ socket: TCPSocket, to address: SocketAddress) throws(Errno) -> SocketAddress {
    guard address.isLocal else { throw Errno(EADDRNOTAVAIL) }
    var address = address
    if address.port == 0 {
      address.port = try freePort(&givenCounts.listeners, among: ReservedPorts.port)
    }
    try checkForConflict(of: socket, at: address)
    bound.append(socket)
    portsEverBound.insert(address.port)
    return address
  }

  func checkForConflict(of socket: TCPSocket, at address: SocketAddress) throws(Errno) {
    for other in bound where other !== socket && other.overlaps(socket, at: address) {
      let both: (Int32) -> Bool = { socket.options.isOn($0) && other.options.isOn($0) }
      guard both(SO_REUSEPORT) || (both(SO_REUSEADDR) && other.listener == nil) else {
        throw Errno(EADDRINUSE)
      }
    }
  }

  /// An accepted socket keeps its port in use.
  func add(_ socket: TCPSocket) {
    bound.append(socket)
  }

  func unbind(_ socket: TCPSocket) {
    bound.removeAll { $0 === socket }
  }

  func clientPort() throws(Errno) -> UInt16 {
    try freePort(&givenCounts.clients) {
      Self.clientPorts.lowerBound + UInt16($0 % Self.clientPorts.count)
    }
  }

  func owns(port: UInt16) -> Bool { portsEverBound.contains(port) }

  /// A listener that is bound to this very address is preferred to one that takes any address.
  func listener(at address: SocketAddress) -> TCPListener? {
    let candidates = bound.filter { $0.listener != nil && $0.receives(at: address) }
    return (candidates.first { $0.address?.isWildcard == false } ?? candidates.first)?.listener
  }

  func add(_ socket: UnixSocket) {
    unixSockets.append(socket)
  }

  func socket(at address: UnixAddress) -> UnixSocket? {
    unixSockets.last { $0.isBound(to: address) }
  }

  func add(_ socket: UDPSocket) {
    udpSockets.append(socket)
  }

  func udpSocket(at address: SocketAddress) -> UDPSocket? {
    udpSockets.first { $0.receives(at: address) }
  }

  /// Notes a real connection that `sim.outside` has made to a listener of the run, and returns it.
  func admitRealCaller(_ descriptor: Int) -> Int {
    realCallers.append(OpenDescriptor(Int32(descriptor)))
    run.model(PlainFiles.self).add(Int32(descriptor))
    return descriptor
  }

  func isRealCaller(_ file: FileIdentity) -> Bool { realCallers.contains { $0.file == file } }

  // MARK: - Connections

  /// Returns the client's end.
  func connect(from source: SocketAddress, to destination: SocketAddress) -> TCPStream {
    connections.removeAll { $0.isClosed && $0.peer?.isClosed != false }
    let client = TCPStream.pair(from: source, to: destination, in: run)
    connections.append(client)
    return client
  }

  func resume(port: UInt16) {
    changeConnections(to: port) { $0.wire.pump() }
  }

  func reset(port: UInt16) {
    changeConnections(to: port) { $0.breakDown() }
  }

  func noteRefusal(at address: some CustomStringConvertible) {
    // The test may have meant a server that some other program runs.
    if refused.isEmpty { run.hint(describeRefusals) }
    if refused.count < 8 && !refused.contains("\(address)") { refused.append("\(address)") }
  }

  private func describeRefusals() -> String {
    """
    A connection to \(listed(refused)) was refused, since nothing in the run listened there. To \
    reach another program's server, wrap the work in `try await sim.outside { … }`.
    """
  }

  var stallAdvice: String? {
    let partitions: Set<UInt16> = run.model(NetworkConditions.self).partitions
    let open = connections.filter(\.isLive).map(\.summary)
    let lines =
      open.prefix(8).map { "Connection \($0)." }
      + (open.count > 8 ? ["There are \(open.count - 8) more connections."] : [])
      + partitions.sorted().map { "Port \($0) is partitioned: call `sim.network.heal(port:)`." }
    return lines.isEmpty ? nil : lines.joined(separator: "\n")
  }

  /// The file of a Unix socket would keep the next run from binding it.
  func runDidEnd() {
    for socket in unixSockets { socket.file.take()?.remove() }
    (bound, unixSockets, udpSockets) = ([], [], [])
  }

  /// `candidates` gives the port to try at each count.
  private func freePort(_ givenCount: inout Int, among candidates: (Int) -> UInt16) throws(Errno)
    -> UInt16
  {
    for _ in 0...bound.count {
      let port = candidates(givenCount)
      givenCount += 1
      if !bound.contains(where: { $0.address?.port == port }) { return port }
    }
    throw Errno(EADDRNOTAVAIL)
  }

  private func changeConnections(to port: UInt16, _ change: (TCPStream) -> Void) {
    for client in connections where client.remote.port == port {
      change(client)
      client.peer.map(change)
    }
    run.model(DescriptorModel.self).announceChange()
  }
}
