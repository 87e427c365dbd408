import Foundation

/// What a stub replies with, and how fast.
@available(Stillwater 1, *)
public struct StubResponse: Sendable {
  private enum Content {
    case reply(Reply)
    case alternatives([StubResponse])
  }

  private var content: Content
  /// What is wrong with the arguments. It is reported at the line of the stub.
  private(set) var mistake: String?

  init(_ reply: Reply) {
    content = .reply(reply)
  }

  private init(status: Int, headers: [String: String], body: Data, type: String?) {
    var message: Reply.Message = Reply.Message(
      status: status, headers: Headers(headers), body: body)
    message.headers["Content-Type"] = message.headers["Content-Type"] ?? type
    self.init(Reply(.message(message)))
    require(
      Reply.Message.finalStatuses.contains(status),
      "\(status) cannot be the status of a reply. Pass 200 to 999, or use `.failure(_:)`.")
  }

  /// A reply with no body.
  public static func status(_ status: Int, headers: [String: String] = [:]) -> StubResponse {
    StubResponse(status: status, headers: headers, body: Data(), type: nil)
  }

  /// A reply whose body is `data`.
  public static func data(
    _ data: Data, status: Int = 200, headers: [String: String] = [:]
  ) -> StubResponse {
    StubResponse(status: status, headers: headers, body: data, type: "application/octet-stream")
  }

  /// A reply whose body is `text` in UTF-8.
  public static func text(
    _ text: String, status: Int = 200, headers: [String: String] = [:]
  ) -> StubResponse {
    let type: String = "text/plain; charset=utf-8"
    return StubResponse(status: status, headers: headers, body: Data(text.utf8), type: type)
  }

  /// A reply whose body is `value` as JSON. Without an `encoder`, keys are sorted.
  public static func json(
    _ value: some Encodable, status: Int = 200, headers: [String: String] = [:],
    encoder: JSONEncoder? = nil
  ) throws -> StubResponse {
    let body: Data = try (encoder ?? .sortingKeys).encode(value)
    return StubResponse(status: status, headers: headers, body: body, type: "application/json")
  }

  /// A reply whose body is the content of a file. Its extension gives the `Content-Type`.
  ///
  /// - Throws: ``StubFileError`` if the file cannot be read.
  public static func file(
    _ file: URL, status: Int = 200, headers: [String: String] = [:]
  ) throws -> StubResponse {
    let body: Data = try StubFile.read(file)
    return StubResponse(status: status, headers: headers, body: body, type: StubFile.type(of: file))
  }

  /// A reply whose body is sent as `chunks` gives it, as for server-sent events or a long poll.
  ///
  /// The headers come at once, and the body ends with the sequence. If that throws a `URLError`, the
  /// request fails with it. Each request iterates afresh, so make an `AsyncStream` in a stub's closure.
  public static func stream<Chunks: AsyncSequence & Sendable>(
    _ chunks: Chunks, status: Int = 200, headers: [String: String] = [:]
  ) -> StubResponse where Chunks.Element == Data {
    StubResponse.data(Data(), status: status, headers: headers).streaming { send in
      for try await chunk: Data in chunks { await send(chunk) }
    }
  }

  /// The last reply in a file that `curl -i` wrote.
  ///
  /// - Throws: ``StubFileError`` if the file cannot be read.
  public static func recorded(contentsOf file: URL) throws -> StubResponse {
    StubResponse(
      try StubFile.parse(file) { try CurlOutput.lastReply(in: $0, named: file.lastPathComponent) })
  }

  /// A redirect, which the session follows unless its delegate refuses. `url` may be relative.
  public static func redirect(
    to url: URL, status: Int = 302, headers: [String: String] = [:]
  ) -> StubResponse {
    var response: StubResponse = .status(status, headers: headers)
    response.require(
      Redirect.statuses.contains(status),
      "A session does not follow status \(status). Pass 301, 302, 303, 307 or 308.")
    return response.addingHeader("Location", url.absoluteString)
  }

  /// No reply: the request fails with `error`.
  public static func failure(_ error: URLError) -> StubResponse {
    StubResponse(Reply(.failure(error)))
  }

  /// No reply at all, so that the request waits until it times out or is cancelled.
  public static var silence: StubResponse {
    StubResponse(Reply(.silence))
  }

  /// One of `alternatives` for each request. `explore` tries each, and anything else takes the first.
  public static func oneOf(_ alternatives: [StubResponse]) -> StubResponse {
    var response: StubResponse = .silence
    response.content = .alternatives(alternatives)
    response.mistake = alternatives.lazy.compactMap(\.mistake).first
    response.require(
      !alternatives.isEmpty, "`.oneOf` has nothing to pick: pass at least one reply.")
    return response
  }

  /// Adds a header, also if there is one of that name already, as with several `Set-Cookie`s.
  public func addingHeader(_ name: String, _ value: String) -> StubResponse {
    changing { (reply: inout Reply) in
      guard case .message(var message) = reply.outcome else { return }
      message.headers.add(name, value)
      reply.outcome = .message(message)
    }
  }

  /// Adds `delay` before the reply begins: virtual time in a simulation, and real time outside.
  public func delayed(by delay: Duration) -> StubResponse {
    var response: StubResponse = changing { (reply: inout Reply) in
      reply.delay += .nanoseconds(delay.saturatedNanoseconds)
    }
    response.require(delay >= .zero, "A reply cannot come early: pass zero or more, not \(delay).")
    return response
  }

  /// Adds a delay that a search varies within `range`. Anywhere else it is the least.
  public func delayed(within range: ClosedRange<Duration>) -> StubResponse {
    delayed(by: range.lowerBound).changing { (reply: inout Reply) in
      reply.spread += .nanoseconds(
        range.upperBound.saturatedNanoseconds - max(0, range.lowerBound.saturatedNanoseconds))
    }
  }

  /// Sends the body in chunks of `chunkSize` bytes, by default ten a second, at a fixed rate.
  public func throttled(bytesPerSecond: Int, chunkSize: Int? = nil) -> StubResponse {
    let size: Int = chunkSize ?? max(1, bytesPerSecond / 10)
    var response: StubResponse = changing { (reply: inout Reply) in
      reply.bandwidth = Reply.Bandwidth(bytesPerSecond: bytesPerSecond, chunkSize: size)
    }
    response.require(
      bytesPerSecond > 0 && size > 0,
      "`bytesPerSecond` and `chunkSize` must be above zero. To send nothing, use `.silence`.")
    return response
  }

  /// Sends the headers and at most `count` bytes of the body, and then loses the connection.
  public func dropped(afterBytes count: Int) -> StubResponse {
    var response: StubResponse = changing { (reply: inout Reply) in reply.byteLimit = count }
    response.require(count >= 0, "`afterBytes` must be zero or more, not \(count).")
    return response
  }

  var warnings: [String] {
    switch content {
    case .reply(let reply): reply.warning.map { [$0] } ?? []
    case .alternatives(let alternatives): alternatives.flatMap(\.warnings)
    }
  }

  func streaming(_ chunks: @escaping Reply.Chunks) -> StubResponse {
    changing { (reply: inout Reply) in
      guard case .message(var message) = reply.outcome else { return }
      message.isStreamed = true
      (reply.outcome, reply.chunks) = (.message(message), chunks)
    }
  }

  /// Picks among alternatives. With a run, call it on that run's timeline.
  func reply(in timeline: Timeline?, for row: RequestRow?) -> Reply {
    switch content {
    case .reply(let reply):
      return reply
    case .alternatives(let alternatives):
      let pick: Int = timeline?.chooseSilently(count: alternatives.count) ?? 0
      if pick != 0 { row?.markForced() }
      return alternatives[pick].reply(in: timeline, for: row)
    }
  }

  private func changing(_ change: (inout Reply) -> Void) -> StubResponse {
    var response: StubResponse = self
    switch content {
    case .reply(var reply):
      change(&reply)
      response.content = .reply(reply)
    case .alternatives(let alternatives):
      response.content = .alternatives(
        alternatives.map { (alternative: StubResponse) in alternative.changing(change) })
    }
    return response
  }

  private mutating func require(_ isValid: Bool, _ message: @autoclosure () -> String) {
    if !isValid && mistake == nil { mistake = message() }
  }
}

@available(Stillwater 1, *)
extension JSONEncoder {
  /// Gives the same bytes in every process.
  static var sortingKeys: JSONEncoder {
    let encoder: JSONEncoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    return encoder
  }
}
