import Foundation
import Synchronization

/// A reply that both the real server and a stub can give.
package struct Canned: Sendable {
  package var status: Int
  package var headers: [(String, String)]
  package var body: String
  /// Sends this many bytes of the body, and closes the connection.
  package var cutAfter: Int?
  /// Sends nothing, and waits for the client to go.
  package var isSilent: Bool

  package init(
    status: Int = 200, headers: [(String, String)] = [], body: String = "", cutAfter: Int? = nil,
    isSilent: Bool = false
  ) {
    (self.status, self.headers, self.body) = (status, headers, body)
    (self.cutAfter, self.isSilent) = (cutAfter, isSilent)
  }

  package static func redirect(_ status: Int, to location: String, _ more: (String, String)...)
    -> Canned
  {
    Canned(status: status, headers: [("Location", location)] + more, body: "moved")
  }

  func bytes(for method: String) -> Data {
    let hasContent = status != 204 && status != 304
    var lines = ["HTTP/1.1 \(status) Reason", "Content-Type: text/plain; charset=utf-8"]
    if hasContent { lines.append("Content-Length: \(body.utf8.count)") }
    lines += headers.map { "\($0.0): \($0.1)" } + ["Connection: close", "", ""]
    let count = hasContent && method != "HEAD" ? cutAfter ?? .max : 0
    return Data(lines.joined(separator: "\r\n").utf8) + body.utf8.prefix(count)
  }
}

/// What a server got, without the headers that only the transport adds.
package struct Received: Equatable, Sendable {
  package let method: String
  package let target: String
  package let headers: [String: String]
  package let body: String

  package init(method: String, target: String, headers: [(String, String)], body: Data) {
    let transport = [
      "host", "accept", "accept-encoding", "accept-language", "connection", "user-agent",
      "content-length", "transfer-encoding", "expect",
    ]
    let fields = headers.map { name, value in
      let isCookie = name.lowercased() == "cookie"
      let sorted = value.components(separatedBy: "; ").sorted().joined(separator: "; ")
      return (name.lowercased(), isCookie ? sorted : value)
    }
    self.method = method
    self.target = target
    self.headers = Dictionary(uniqueKeysWithValues: fields.filter { !transport.contains($0.0) })
    self.body = String(decoding: body, as: UTF8.self)
  }
}

/// An HTTP/1.1 server on 127.0.0.1 that serves one connection at a time, and counts them.
package final class LoopbackServer: Sendable {
  package let received = Log<Received>()
  private let port: UInt16
  private let listener: Int32
  private let connections = Atomic(0)

  package init(reply: @escaping @Sendable (Received) -> Canned = { _ in Canned(body: "real") })
    throws
  {
    #if os(Linux)
      let listener = socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
    #else
      let listener = socket(AF_INET, SOCK_STREAM, 0)
    #endif
    var address = sockaddr_in()
    address.sin_family = sa_family_t(AF_INET)
    address.sin_addr.s_addr = inet_addr("127.0.0.1")
    var size = socklen_t(MemoryLayout<sockaddr_in>.size)
    let isListening = withUnsafeMutablePointer(to: &address) {
      $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
        bind(listener, $0, size) == 0 && listen(listener, 16) == 0
          && getsockname(listener, $0, &size) == 0
      }
    }
    guard isListening else { throw Bug("cannot listen on loopback: errno \(errno)") }
    self.listener = listener
    port = UInt16(bigEndian: address.sin_port)
    Thread.detachNewThread { [self] in serve(reply) }
  }

  package var connectionCount: Int { connections.load(ordering: .relaxed) }

  package func url(_ path: String) -> URL {
    URL(string: "http://127.0.0.1:\(port)\(path)")!
  }

  package func stop() {
    shutdown(listener, Int32(SHUT_RDWR))
  }

  private func serve(_ reply: (Received) -> Canned) {
    defer { close(listener) }
    while true {
      var connection = Connection(socket: accept(listener, nil, nil))
      if connection.socket < 0 && errno == EINTR { continue }
      guard connection.socket >= 0 else { return }
      connections.add(1, ordering: .relaxed)
      defer { close(connection.socket) }
      guard let request = connection.readRequest() else { continue }
      received.add(request)
      let canned = reply(request)
      if canned.isSilent {
        _ = connection.read(1)
      } else {
        connection.write(canned.bytes(for: request.method))
      }
    }
  }
}

private struct Connection {
  let socket: Int32

  mutating func readRequest() -> Received? {
    let start = readLine().split(separator: " ").map(String.init)
    guard start.count == 3 else { return nil }
    var headers: [(String, String)] = []
    while case let parts = readLine().split(separator: ":", maxSplits: 1), parts.count == 2 {
      headers.append((parts[0].lowercased(), parts[1].trimmingCharacters(in: .whitespaces)))
    }
    var body = read(headers.first { $0.0 == "content-length" }.flatMap { Int($0.1) } ?? 0)
    if headers.contains(where: { $0 == ("transfer-encoding", "chunked") }) {
      while let size = Int(readLine(), radix: 16) {
        body += read(size + 2).dropLast(2)
        if size == 0 { break }
      }
    }
    return Received(method: start[0], target: start[1], headers: headers, body: body)
  }

  func read(_ count: Int) -> Data {
    var bytes = [UInt8](repeating: 0, count: count)
    let got = count == 0 ? 0 : recv(socket, &bytes, count, Int32(MSG_WAITALL))
    return Data(bytes.prefix(max(got, 0)))
  }

  func write(_ data: Data) {
    _ = data.withUnsafeBytes { send(socket, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL)) }
  }

  private func readLine() -> String {
    var line = Data()
    while let byte = read(1).first, byte != UInt8(ascii: "\n") { line.append(byte) }
    return String(decoding: line.dropLast(), as: UTF8.self)
  }
}
