import Glibc
import StillwaterRuntime

/// What TCP and UDP sockets have in common: a machine, and an address on it. The real socket is never bound for the
/// run's own use, and only holds the descriptor, its flags and its options.
class InternetSocket: Socket {
  let family: Int32
  var address: SocketAddress?

  init(named name: String, family: Int32, in run: RunHandle) {
    self.family = family
    super.init(named: name, in: run)
  }

  final var host: Host? { boot?.host }
  final var network: Network { run.model(Network.self) }
  final override var needsTimeline: Bool { true }

  /// Whether it lets another socket have its port, which has asked for that too.
  func sharesPort(with other: InternetSocket) -> Bool {
    [SO_REUSEPORT, SO_REUSEADDR].contains { options.isOn($0) && other.options.isOn($0) }
  }

  final func receives(at target: SocketAddress, on machine: Host?) -> Bool {
    guard let address, host === machine else { return false }
    return address.port == target.port && covers(target, whenBoundTo: address)
  }

  final func overlaps(_ other: InternetSocket, at wanted: SocketAddress) -> Bool {
    guard let address, address.port == wanted.port, host === other.host,
      type(of: self) == type(of: other)
    else { return false }
    return covers(wanted, whenBoundTo: address) || other.covers(address, whenBoundTo: wanted)
  }

  private func covers(_ target: SocketAddress, whenBoundTo own: SocketAddress) -> Bool {
    guard own.isWildcard else { return own.hasSameHost(as: target) }
    if own.isVersion4 || !target.isVersion4 { return own.isVersion4 == target.isVersion4 }
    return !options.isOn(IPV6_V6ONLY, level: Int32(IPPROTO_IPV6))
  }
}
