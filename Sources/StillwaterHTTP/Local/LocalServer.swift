import Foundation

/// A server that listens in the run, and the HTTP/1.1 client that reaches it for a session.
///
/// A session's own client cannot: libcurl keeps its connections and its clock for the whole process.
@available(Stillwater 1, *)
struct LocalServer: Sendable {
  private let host: String
  private let port: UInt16

  /// `nil` unless `url` names a host of the run's, or a port of the run's on this machine. Call it on the timeline.
  init?(at url: URL?, in timeline: Timeline) {
    guard let url, url.scheme?.lowercased() == "http", let host: String = url.host?.lowercased(),
      let port: UInt16 = UInt16(exactly: url.port ?? 80)
    else { return nil }
    let named = timeline.handle.hosts?.all.first {
      $0.name.lowercased() == host || $0.address == host
    }
    let isLocal =
      ["localhost", "::1", "0.0.0.0"].contains(host) || host.wholeMatch(of: /127[.\d]+/) != nil
    guard named != nil || (isLocal && timeline.network.owns(port: port)) else { return nil }
    (self.host, self.port) = (named?.address ?? host, port)
  }

  @Sendable func respond(to request: StubRequest) async throws -> StubResponse {
    let connection: LocalConnection = try await connect()
    try await connection.send(Self.bytes(of: request))
    let reader: ReplyReader = ReplyReader(from: connection)
    let head: MessageHead = try await reader.readHead()
    var message: Reply.Message = Reply.Message(
      status: head.status, headers: head.headers, body: Data())
    message.headers["Transfer-Encoding"] = nil
    return StubResponse(Reply(.message(message))).streaming { send in
      // The encodings are listed in the order that they were applied.
      let encodings = (head.headers["Content-Encoding"] ?? "").lowercased().split(separator: ",")
        .map(\.trimmed).filter { !["identity", "none", ""].contains($0) }.reversed()
      var decoders: [Int: BodyDecoder] = [:]
      try await reader.readBody(of: head) { part in
        var part = part
        for (index, encoding) in encodings.enumerated() where !part.isEmpty {
          decoders[index] = decoders[index] ?? BodyDecoder(for: encoding, start: part)
          guard let decoded = decoders[index]?.decode(part) else {
            throw URLError(.unknown, "The body is not valid \(encoding).", request.url)
          }
          part = decoded
        }
        await send(part)
      }
    }
  }

  private func connect() async throws -> LocalConnection {
    guard host == "localhost" else { return try await LocalConnection(to: host, port: port) }
    do {
      return try await LocalConnection(to: "127.0.0.1", port: port)
    } catch URLError.cannotConnectToHost {
      return try await LocalConnection(to: "::1", port: port)
    }
  }

  private static func bytes(of request: StubRequest) -> Data {
    let url: URL = request.url
    var headers: Headers = request.headers
    let host: String = url.host.map { $0.contains(":") ? "[\($0)]" : $0 } ?? ""
    headers["Host"] = headers["Host"] ?? host + (url.port.map { ":\($0)" } ?? "")
    headers["Accept"] = headers["Accept"] ?? "*/*"
    headers["Accept-Encoding"] = headers["Accept-Encoding"] ?? BodyDecoder.accepted
    if !request.body.isEmpty || !["GET", "HEAD"].contains(request.method) {
      headers["Content-Length"] = "\(request.body.count)"
    }
    let target: String =
      (url.path().isEmpty ? "/" : url.path()) + (url.query().map { "?\($0)" } ?? "")
    let lines: [String] =
      ["\(request.method) \(target) HTTP/1.1"] + headers.map { "\($0.key): \($0.value)" } + [
        "", "",
      ]
    return Data(lines.joined(separator: "\r\n").utf8) + request.body
  }
}
