import Glibc
import Synchronization

/// The ports that listeners get when they ask for port 0.
///
/// Every run must get the same ones, or it would not repeat. But real work may come to connect, and
/// must not reach another program. So the process holds these ports for real, with sockets that are
/// bound and never listen.
enum ReservedPorts {
  private struct Reservation {
    let port: UInt16
    let socket: Int32
  }

  /// Linux gives out none of these by itself.
  private static let range: ClosedRange<UInt16> = 61_000...65_535
  /// Each reservation takes a descriptor, so a run's further listeners get ports that have none.
  private static let limit: Int = 16
  private static let reservations: Mutex<[Int: Reservation]> = Mutex([:])

  /// The port of a run's listener number `index`, from zero.
  static func port(at index: Int) -> UInt16 {
    let unreserved = range.upperBound - UInt16(index % (range.count / 2))
    guard index < limit else { return unreserved }
    return reservations.withLock { reservations in
      if let held = reservations[index] {
        if !isListenedOn(held.port) { return held.port }
        close(held.socket)
      }
      reservations[index] = range.lazy.compactMap(reserve).first { _ in true }
      return reservations[index]?.port ?? unreserved
    }
  }

  /// Without `SO_REUSEADDR` the bind fails if anyone has the port. Setting it afterwards lets the
  /// run's own listener in, and also any program that asks for this very port with that option.
  private static func reserve(_ port: UInt16) -> Reservation? {
    guard let socket = bound(to: port, sharing: false) else { return nil }
    allowSharing(socket)
    return Reservation(port: port, socket: socket)
  }

  private static func isListenedOn(_ port: UInt16) -> Bool {
    bound(to: port, sharing: true).map(close) == nil
  }

  private static func bound(to port: UInt16, sharing: Bool) -> Int32? {
    let descriptor = socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    if sharing { allowSharing(descriptor) }
    var address = SocketAddress(anyOf: AF_INET)
    address.port = port
    if address.withRaw(for: AF_INET, { bind(descriptor, $0, $1) }) == 0 { return descriptor }
    close(descriptor)
    return nil
  }

  static func allowSharing(_ socket: Int32) {
    var isOn: Int32 = 1
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &isOn, socklen_t(MemoryLayout<Int32>.size))
  }
}
