#if os(Linux)
  import Glibc
  import StillwaterKernel

  /// A run's own ports, and the connections between them.
  final class Network: Model {
    /// Where Linux gives out none, so that a listener can have the same port for real.
    private static let listenerPorts: ClosedRange<UInt16> = 61_000...65_535
    private static let clientPorts: ClosedRange<UInt16> = 40_001...60_999

    private unowned(unsafe) let run: Run
    private var bound: [TCPSocket] = []
    private var unixSockets: [UnixSocket] = []
    /// The clients' ends, oldest first. Each keeps its server's.
    private var connections: [TCPStream] = []
    private var portsEverBound: Set<UInt16> = []
    private var refused: [SocketAddress] = []
    private var givenCounts: (listeners: Int, clients: Int) = (0, 0)

    init(run: Run) {
      self.run = run
      run.model(NetworkConditions.self).traffic = Traffic(network: self)
    }

    // MARK: - Ports

    /// Returns the address with its port filled in.
    func bind(_ socket: TCPSocket, to address: SocketAddress) throws(Errno) -> SocketAddress {
      guard address.isLocal else { throw Errno(EADDRNOTAVAIL) }
      var address: SocketAddress = address
      if address.port == 0 {
        address.port = try freePort(Self.listenerPorts, &givenCounts.listeners)
      }
      try checkForConflict(of: socket, at: address)
      bound.append(socket)
      portsEverBound.insert(address.port)
      return address
    }

    func checkForConflict(of socket: TCPSocket, at address: SocketAddress) throws(Errno) {
      for other: TCPSocket in bound where other !== socket && other.overlaps(socket, at: address) {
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
      try freePort(Self.clientPorts, &givenCounts.clients)
    }

    func hasEverBound(_ port: UInt16) -> Bool { portsEverBound.contains(port) }

    /// One that is bound to the very address comes before one that takes any.
    func listener(at address: SocketAddress) -> TCPListener? {
      let candidates: [TCPSocket] = bound.filter { $0.listener != nil && $0.receives(at: address) }
      return (candidates.first { $0.address?.isWildcard == false } ?? candidates.first)?.listener
    }

    func add(_ socket: UnixSocket) {
      unixSockets.append(socket)
    }

    func socket(at path: [UInt8]) -> UnixSocket? { unixSockets.last { $0.path == path } }

    // MARK: - Connections

    /// Returns the client's end.
    func connect(from source: SocketAddress, to destination: SocketAddress) -> TCPStream {
      connections.removeAll { $0.isClosed && $0.peer?.isClosed != false }
      let client: TCPStream = TCPStream.pair(from: source, to: destination, in: run)
      connections.append(client)
      return client
    }

    func noteRefusal(at address: SocketAddress) {
      if !refused.contains(address) { refused.append(address) }
    }

    var stallAdvice: String? {
      let partitions: Set<UInt16> = run.model(NetworkConditions.self).partitions
      let open: [String] = connections.filter(\.isLive).map(\.summary)
      let lines: [String] =
        open.prefix(8).map { "Connection \($0)." }
        + (open.count > 8 ? ["There are \(open.count - 8) more connections."] : [])
        + partitions.sorted().map { "Port \($0) is partitioned: call `sim.network.heal(port:)`." }
        + refused.map {
          "A connection to \($0) was refused, since nothing in the run listened there."
        }
      return lines.isEmpty ? nil : lines.joined(separator: "\n")
    }

    /// The file of a Unix socket would keep the next run from binding it.
    func runDidEnd() {
      for case let path? in unixSockets.map(\.path) where path.first != 0 {
        unlink(path.map(CChar.init(truncatingIfNeeded:)) + [0])
      }
      (bound, unixSockets) = ([], [])
    }

    private func freePort(_ ports: ClosedRange<UInt16>, _ givenCount: inout Int) throws(Errno)
      -> UInt16
    {
      for _ in ports {
        let port: UInt16 = ports.lowerBound + UInt16(givenCount % ports.count)
        givenCount += 1
        if !bound.contains(where: { $0.address?.port == port }) { return port }
      }
      throw Errno(EADDRNOTAVAIL)
    }

    private struct Traffic: NetworkTraffic {
      unowned(unsafe) let network: Network

      func owns(port: UInt16) -> Bool { network.hasEverBound(port) }

      func resume(port: UInt16) {
        change(port) { $0.wire.pump() }
      }

      func reset(port: UInt16) {
        change(port) { $0.breakDown() }
      }

      private func change(_ port: UInt16, _ body: (TCPStream) -> Void) {
        for client: TCPStream in network.connections where client.remote.port == port {
          body(client)
          client.peer.map(body)
        }
        network.run.model(DescriptorModel.self).announceChange()
      }
    }
  }
#endif
