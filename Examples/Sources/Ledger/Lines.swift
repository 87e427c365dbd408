/// How a reader finds the end of a line.
package enum Framing: Sendable {
  case atNewlines
  /// A planted bug: it takes each read for one whole line, which on a quiet machine it is.
  case oneLineForEachRead
}

/// Reads a socket line by line.
struct Lines {
  let socket: Socket
  let framing: Framing
  private var pending: [UInt8] = []

  init(from socket: Socket, framing: Framing = .atNewlines) {
    self.socket = socket
    self.framing = framing
  }

  /// Returns `nil` at the end of the stream.
  mutating func next() throws -> String? {
    let newline = UInt8(ascii: "\n")
    while framing == .atNewlines ? !pending.contains(newline) : pending.isEmpty {
      let bytes = try socket.read()
      guard !bytes.isEmpty else { return nil }
      pending += bytes
    }
    let line = pending.prefix { $0 != newline }
    pending = Array(pending.dropFirst(line.count + 1))
    return String(decoding: line, as: UTF8.self)
  }
}
