import Glibc
import StillwaterRuntime

/// Which of a run's sockets has which port. Each machine has its own, and TCP's are not UDP's.
struct Ports {
  private static let clientPorts: ClosedRange<UInt16> = 40_001...60_999
  /// How long the end that closes a connection first keeps its port, in nanoseconds.
  private static let timeWait: Int64 = 60_000_000_000

  private let run: RunHandle
  private(set) var bound: [InternetSocket] = []
  private(set) var everBound: Set<UInt16> = []
  private var lingering: [(socket: TCPSocket, end: Int64)] = []
  private var givenCounts: (listeners: Int, clients: Int) = (0, 0)

  init(in run: RunHandle) {
    self.run = run
  }

  /// Returns the address with its port filled in.
  mutating func bind(_ socket: InternetSocket, to address: SocketAddress) throws(Errno)
    -> SocketAddress
  {
    guard address.isLocal, Route(from: socket.host, to: address, in: run).isLocal else {
      throw Errno(EADDRNOTAVAIL)
    }
    var address = address
    if address.port == 0 {
      // Only the test's own listeners can open to real work, and so need a port that is free for real.
      let needsRealPort = socket is TCPSocket && socket.host == nil
      address.port =
        needsRealPort ? try freePort(\.listeners, among: ReservedPorts.port) : try clientPort()
    }
    try checkForConflict(of: socket, at: address)
    bound.append(socket)
    everBound.insert(address.port)
    return address
  }

  func checkForConflict(of socket: InternetSocket, at address: SocketAddress) throws(Errno) {
    let waiting = lingering.filter { $0.end > run.now && $0.socket.stream?.phase == .open }.map(
      \.socket)
    for other in bound + waiting where other !== socket && other.overlaps(socket, at: address) {
      guard other.sharesPort(with: socket) else { throw Errno(EADDRINUSE) }
    }
  }

  mutating func clientPort() throws(Errno) -> UInt16 {
    try freePort(\.clients) { Self.clientPorts.lowerBound + UInt16($0 % Self.clientPorts.count) }
  }

  /// An accepted socket keeps its port in use.
  mutating func add(_ socket: TCPSocket) {
    bound.append(socket)
  }

  mutating func unbind(_ socket: InternetSocket) {
    bound.removeAll { $0 === socket }
  }

  /// Keeps the port of a socket that has been closed in `TIME_WAIT`.
  mutating func linger(_ socket: TCPSocket) {
    lingering =
      lingering.drop { $0.end <= run.now } + [(socket, run.deadline(after: Self.timeWait))]
  }

  mutating func forgetLingering(on host: Host) {
    lingering.removeAll { $0.socket.host === host }
  }

  /// A socket that is bound to this very address is preferred to one that takes any address.
  func socket<Kind: InternetSocket>(
    at address: SocketAddress, on host: Host?, where isWanted: (Kind) -> Bool
  ) -> Kind? {
    let candidates = bound.compactMap { $0 as? Kind }.filter {
      isWanted($0) && $0.receives(at: address, on: host)
    }
    return candidates.first { $0.address?.isWildcard == false } ?? candidates.first
  }

  /// `candidates` gives the port to try at each count.
  private mutating func freePort(
    _ count: WritableKeyPath<(listeners: Int, clients: Int), Int>, among candidates: (Int) -> UInt16
  ) throws(Errno) -> UInt16 {
    for _ in 0...bound.count {
      let port = candidates(givenCounts[keyPath: count])
      givenCounts[keyPath: count] += 1
      if !bound.contains(where: { $0.address?.port == port }) { return port }
    }
    throw Errno(EADDRNOTAVAIL)
  }
}
