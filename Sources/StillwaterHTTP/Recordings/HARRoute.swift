import Foundation

/// The replies that a HAR file holds for one method and URL, in the order that they were asked for.
@available(Stillwater 1, *)
struct HARRoute {
  private struct Key: Hashable {
    let method: String?
    let address: Address?
  }

  let pattern: RequestPattern
  var responses: [StubResponse] = []

  static func all(in data: Data) throws -> [HARRoute] {
    var routes: [HARRoute] = []
    var positions: [Key: Int] = [:]
    for (index, entry): (Int, HAR.Entry) in inOrderOfTime(try HAR(data).log.entries) {
      try entry.checkMethod(at: "log.entries[\(index)]")
      let pattern: RequestPattern = RequestPattern(
        method: entry.request.method.trimmed, exactly: entry.request.url.trimmed)
      // Browsers also list `data:` URLs, extensions and web sockets, and proxies their tunnels.
      guard pattern.address?.origin?.hasPrefix("http") == true, pattern.method != "CONNECT",
        let reply: Reply = try entry.reply(at: "log.entries[\(index)].response")
      else { continue }
      let key: Key = Key(method: pattern.method, address: pattern.address)
      let position: Int = positions[key] ?? routes.count
      if position == routes.count { routes.append(HARRoute(pattern: pattern)) }
      positions[key] = position
      routes[position].responses.append(StubResponse(reply))
    }
    guard !routes.isEmpty else {
      throw FormatError(at: "log.entries", "There is no request with an http or https URL.")
    }
    return routes
  }

  /// Some tools write an entry when it ends. If any has no time, the file's order is all there is.
  private static func inOrderOfTime(_ entries: [HAR.Entry]) -> [(Int, HAR.Entry)] {
    let times: [Date] = entries.compactMap { (entry: HAR.Entry) in
      try? Date(entry.startedDateTime?.text ?? "", strategy: .iso8601)
    }
    let order: [Int] =
      times.count < entries.count
      ? Array(entries.indices) : entries.indices.sorted { (times[$0], $0) < (times[$1], $1) }
    return order.map { (index: Int) in (index, entries[index]) }
  }
}

@available(Stillwater 1, *)
extension HAR.Entry {
  /// Words in the errors that browsers record, and what a session reports for the same trouble.
  private static let errorCodes: [(word: String, code: URLError.Code)] = [
    ("TIMED_OUT", .timedOut), ("NAME_NOT_RESOLVED", .cannotFindHost),
    ("REFUSED", .cannotConnectToHost), ("DISCONNECTED", .notConnectedToInternet),
    ("CERT", .serverCertificateUntrusted), ("SSL", .secureConnectionFailed),
  ]

  /// A damaged method would leave an entry that nothing matches, and shift those after it.
  fileprivate func checkMethod(at place: String) throws {
    let method: String = request.method.trimmed
    guard method.isToken, method.last?.isLetter == true else {
      throw FormatError(at: "\(place).request.method", "\(method.excerpt) is not an HTTP method.")
    }
  }

  /// Returns `nil` for a switch of protocols, which no stub can make.
  fileprivate func reply(at place: String) throws -> Reply? {
    guard let response, response.status.value > 0 else { return Reply(.failure(failure)) }
    let status: Int = response.status.value
    if (100..<200).contains(status) { return nil }
    guard Reply.Message.finalStatuses.contains(status) else {
      throw FormatError(at: "\(place).status", "\(status) is not an HTTP status.")
    }
    let body: Data = try response.content?.body(at: "\(place).content") ?? Data()
    let hasNoBody: Bool = status == 204 || (300..<400).contains(status) || request.method == "HEAD"
    if body.isEmpty && !hasNoBody && response.content?.isOmitted == true {
      let why: String = """
        The HAR file leaves out the body for \(request.method) \(request.url), at \(place). Export \
        it with content, or add a stub for this request after `load(har:)`.
        """
      return Reply(.unusable(why))
    }
    // The browser has revalidated its cache, and the app got what was in it.
    let isRevalidated: Bool = status == 304 && !body.isEmpty
    let recording: Recording = Recording(
      status: isRevalidated ? 200 : status, headers: response.allHeaders, body: body,
      isTranscoded: isRevalidated || response.content?.isNonASCIIText == true)
    if let encoding: String = recording.remainingCompression {
      throw FormatError(
        at: "\(place).content.text",
        "The body is still compressed (\(encoding)). Export the file with decoded bodies.")
    }
    var reply: Reply = recording.reply(named: place)
    reply.isRevalidated = isRevalidated
    return reply
  }

  private var failure: URLError {
    let text: String = response?.error?.text ?? "The request failed when it was recorded"
    let known: (word: String, code: URLError.Code)? = Self.errorCodes.first {
      (word: String, _: URLError.Code) in text.contains(word)
    }
    return URLError(known?.code ?? .networkConnectionLost, text, URL(string: request.url))
  }
}

@available(Stillwater 1, *)
extension HAR.Response {
  fileprivate var allHeaders: Headers {
    var all: Headers = [:]
    // HTTP/2's pseudo-headers have no valid name, nor has what some tools make of a broken line.
    for header: HAR.Header in headers ?? [] where header.name.trimmed.isToken {
      // Firefox puts repeated values on separate lines.
      let lines: [Substring] = header.value?.text.split(whereSeparator: \.isNewline) ?? []
      for line: Substring in lines.isEmpty ? [""] : lines {
        all.add(header.name.trimmed, line.trimmed)
      }
    }
    if all["Location"] == nil, let redirectURL, !redirectURL.isEmpty {
      all["Location"] = redirectURL
    }
    if all["Content-Type"] == nil, let type: String = content?.mimeType, type.contains("/") {
      all["Content-Type"] = type
    }
    // The file holds text as Unicode, whatever the server sent, and it is replayed as UTF-8.
    if content?.isNonASCIIText == true, let type: String = all["Content-Type"] {
      all["Content-Type"] = type.replacingOccurrences(
        of: "charset=(?!\"?utf-8)[^;]*", with: "charset=utf-8",
        options: [.regularExpression, .caseInsensitive])
    }
    return all
  }
}

@available(Stillwater 1, *)
extension HAR.Content {
  fileprivate var isNonASCIIText: Bool {
    encoding?.lowercased() != "base64" && text?.utf8.allSatisfy(Unicode.ASCII.isASCII) == false
  }

  /// Whether the tool says that there was a body, if `text` has none.
  fileprivate var isOmitted: Bool {
    Double(size?.text ?? "") ?? 0 > 0 || attachment != nil
      || comment?.text.contains(/(?i)omit|not included/) == true
  }

  fileprivate func body(at place: String) throws -> Data {
    guard let text else { return Data() }
    switch encoding?.lowercased() ?? "" {
    case "", "utf-8", "utf8":
      return Data(text.utf8)
    case "base64":
      let unwrapped: String = text.components(separatedBy: .whitespacesAndNewlines).joined()
      guard let data: Data = Data(base64Encoded: unwrapped) else {
        throw FormatError(at: "\(place).text", "\(text.excerpt) is not valid base64.")
      }
      return data
    case let other:
      throw FormatError(
        at: "\(place).encoding", "\(other.excerpt) is not known. Use \"base64\", or leave it out.")
    }
  }

}
