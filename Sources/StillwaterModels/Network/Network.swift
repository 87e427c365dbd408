import Glibc
import StillwaterKernel
import StillwaterRuntime

/// A run's own ports, and the connections between them.
final class Network: Model, NetworkTraffic {
  var ports: Ports
  private let run: RunHandle
  private var unixSockets: [UnixSocket] = []
  /// The clients' ends, oldest first. Each keeps its server's.
  private var connections: [TCPStream] = []
  private var refused: [String] = []
  private var realCallers: [OpenDescriptor] = []

  init(run: RunHandle) {
    (self.run, ports) = (run, Ports(in: run))
    run.model(NetworkConditions.self).traffic = self
  }

  func owns(port: UInt16) -> Bool { ports.everBound.contains(port) }

  func add(_ socket: UnixSocket) {
    unixSockets.append(socket)
  }

  func socket(at address: UnixAddress) -> UnixSocket? {
    unixSockets.last { $0.isBound(to: address) }
  }

  /// Notes a real connection that `sim.outside` has made to a listener of the run, and returns it.
  func admitRealCaller(_ descriptor: Int) -> Int {
    realCallers.append(OpenDescriptor(Int32(descriptor)))
    run.model(PlainFiles.self).add(Int32(descriptor))
    return descriptor
  }

  func isRealCaller(_ file: FileIdentity) -> Bool { realCallers.contains { $0.file == file } }

  /// Calls `action` at `deadline`, and then wakes whom it has made ready. What is on its way outlives its sender's host.
  @discardableResult
  func schedule(at deadline: Int64, _ action: @escaping () -> Void) -> Alarm {
    let alarm = Alarm { [run] in
      action()
      run.model(DescriptorModel.self).waits.review()
    }
    run.acting(for: nil) { run.setTimer(alarm, at: deadline) }
    return alarm
  }

  // MARK: - Connections

  /// Returns the client's end.
  func connect(from source: SocketAddress, to destination: SocketAddress, by route: Route)
    -> TCPStream
  {
    connections.removeAll { $0.isClosed && $0.peer?.isClosed != false && !$0.hasTraffic }
    let client = TCPStream.pair(from: source, to: destination, by: route, in: run)
    connections.append(client)
    return client
  }

  func conditionsDidChange() {
    for stream in ends { stream.conditionsDidChange() }
    run.model(DescriptorModel.self).announceChange()
  }

  func reset(port: UInt16) {
    for client in connections where client.remote.port == port { client.breakConnection() }
    run.model(DescriptorModel.self).announceChange()
  }

  func noteRefusal(at address: some CustomStringConvertible) {
    // The test may have meant a server that some other program runs.
    if refused.isEmpty { run.hint(describeRefusals) }
    if refused.count < 8 && !refused.contains("\(address)") { refused.append("\(address)") }
  }

  // MARK: - The run

  var stallAdvice: String? {
    let conditions = run.model(NetworkConditions.self)
    let open = connections.filter(\.isLive).map(\.summary)
    let lines =
      open.prefix(8).map { "Connection \($0)." }
      + (open.count > 8 ? ["There are \(open.count - 8) more connections."] : [])
      + conditions.partitions.sorted().map {
        "Port \($0) is partitioned: call `sim.network.heal(port:)`."
      }
      + (conditions.hasPartitionedHosts
        ? ["Some hosts are partitioned: call `sim.network.heal()`."] : [])
    return lines.isEmpty ? nil : lines.joined(separator: "\n")
  }

  func realWorkWillStart() {
    for case let socket as TCPSocket in ports.bound where socket.host == nil {
      socket.openToOutside()
    }
  }

  func hostsDidChange(_ event: HostEvent) {
    switch event {
    case .crashed(let host, _, .powerLoss):
      ports.forgetLingering(on: host)
      // What a killed program had closed is still the kernel's, and is lost too.
      for stream in ends where stream.wire.route.source === host { stream.vanish() }
    case .restarted: break
    case .added, .crashed: return
    }
    for stream in ends { stream.conditionsDidChange() }
    run.model(DescriptorModel.self).waits.review()
  }

  /// The file of a Unix socket would keep the next run from binding it.
  func runDidEnd() {
    for socket in unixSockets { socket.file.take()?.remove() }
    (ports, unixSockets, connections) = (Ports(in: run), [], [])
  }

  private var ends: [TCPStream] { connections.flatMap { [$0, $0.peer].compactMap(\.self) } }

  private func describeRefusals() -> String {
    """
    A connection to \(listed(refused)) was refused, since nothing in the run listened there. To \
    reach another program's server, wrap the work in `try await sim.outside { … }`.
    """
  }
}
