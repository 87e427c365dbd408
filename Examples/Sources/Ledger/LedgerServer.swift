import Foundation
import Synchronization

/// Takes lines of an entry's name and its amount, and answers each with the total.
///
/// An entry that is sent twice counts once, so a client may retry. Each connection has a thread.
package final class LedgerServer: Sendable {
  private let listener: Socket
  private let framing: Framing
  private let entries: Mutex<[String: Int]> = Mutex([:])

  package init(port: UInt16, framing: Framing = .atNewlines) throws {
    listener = try Socket.listening(on: port)
    self.framing = framing
    Thread.detachNewThread {
      while let connection = try? self.listener.nextConnection() {
        Thread.detachNewThread { try? self.serve(connection) }
      }
    }
  }

  package func stop() {
    listener.shutDown()
  }

  private func serve(_ connection: Socket) throws {
    var lines = Lines(from: connection, framing: framing)
    while let line = try lines.next() {
      try connection.write(reply(to: line) + "\n")
    }
  }

  private func reply(to line: String) -> String {
    let words = line.split(separator: " ")
    guard words.count == 2, let amount = Int(words[1]) else { return "error" }
    return entries.withLock { entries in
      entries[String(words[0])] = amount
      return "\(entries.values.reduce(0, +))"
    }
  }
}
