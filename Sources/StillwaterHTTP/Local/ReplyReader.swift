import Foundation

/// Reads one HTTP/1.1 reply from a connection. One task at a time uses it.
@available(Stillwater 1, *)
final class ReplyReader: @unchecked Sendable {
  private let connection: LocalConnection
  private var buffer: Data = Data()

  init(from connection: LocalConnection) {
    self.connection = connection
  }

  /// Passes over a `100 Continue` and its kin.
  func readHead() async throws -> MessageHead {
    while true {
      var lines: [String] = []
      repeat { lines.append(try await readLine()) } while lines.last != ""
      var reader: LineReader = LineReader(Data((lines + [""]).joined(separator: "\n").utf8))
      do {
        let head: MessageHead = try MessageHead(from: &reader)
        if head.status >= 200 { return head }
      } catch {
        throw URLError(.badServerResponse)
      }
    }
  }

  func readBody(of head: MessageHead, into send: (Data) async throws -> Void) async throws {
    guard head.isChunked else { return try await read(head.length, into: send) }
    while true {
      guard let size: Int = MessageHead.chunkSize(in: try await readLine()) else {
        throw URLError(.badServerResponse)
      }
      if size == 0 { break }
      try await read(size, into: send)
      _ = try await readLine()
    }
    // Closing with the trailers unread would be a reset.
    while try await readLine() != "" {}
  }

  /// With no `count`, it reads to the end of the stream.
  private func read(_ count: Int?, into send: (Data) async throws -> Void) async throws {
    var left: Int = count ?? .max
    while left > 0 {
      if buffer.isEmpty { buffer = try await connection.receive() }
      if buffer.isEmpty && count == nil { return }
      guard !buffer.isEmpty else { throw URLError(.networkConnectionLost) }
      let part: Data = buffer.prefix(left)
      (buffer, left) = (buffer.dropFirst(part.count), left - part.count)
      try await send(part)
    }
  }

  private func readLine() async throws -> String {
    while true {
      if let end: Int = buffer.firstIndex(of: UInt8(ascii: "\n")) {
        var reader: LineReader = LineReader(buffer[...end])
        buffer = buffer[(end + 1)...]
        return reader.next() ?? ""
      }
      let more: Data = try await connection.receive()
      guard !more.isEmpty else { throw URLError(.networkConnectionLost) }
      buffer += more
    }
  }
}
