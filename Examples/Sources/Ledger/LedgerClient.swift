import Foundation

/// Keeps one connection to a `LedgerServer`, and makes another when that fails or falls silent.
package final class LedgerClient {
  private let port: UInt16
  private var replies: Lines?
  package private(set) var connectionCount: Int = 0

  package init(port: UInt16) {
    self.port = port
  }

  /// Returns the server's reply. It tries until there is one, and waits longer each time.
  package func record(_ name: String, amount: Int) -> String {
    var pause: TimeInterval = 1
    while true {
      if let reply = try? exchange("\(name) \(amount)\n") { return reply }
      replies = nil
      Thread.sleep(forTimeInterval: pause)
      pause = min(pause * 2, 60)
    }
  }

  private func exchange(_ request: String) throws -> String? {
    if replies == nil {
      replies = Lines(from: try Socket.connected(to: port, timeout: 30))
      connectionCount += 1
    }
    try replies?.socket.write(request)
    return try replies?.next()
  }
}
