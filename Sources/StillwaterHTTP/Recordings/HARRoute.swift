import Foundation

/// The replies that a HAR file holds for one method and URL, in the order of the file.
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
    for (index, entry): (Int, HAR.Entry) in try HAR(data).log.entries.enumerated() {
      try entry.checkNames(at: "log.entries[\(index)]")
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
  fileprivate func checkNames(at place: String) throws {
    let method: String = request.method.trimmed
    guard method.isToken, method.last?.isLetter == true else {
      throw FormatError(at: "\(place).request.method", "\(method.excerpt) is not an HTTP method.")
    }
    for (index, header): (Int, HAR.Header) in (response?.headers ?? []).enumerated()
    where !header.name.trimmed.trimmingPrefix(":").isToken {
      throw FormatError(
        at: "\(place).response.headers[\(index)].name",
        "\(header.name.excerpt) is not the name of a header.")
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
    var message: Reply.Message = Reply.Message(
      status: status, headers: response.allHeaders,
      body: try response.content?.body(at: "\(place).content") ?? Data())
    if let encoding: String = message.remainingCompression {
      throw FormatError(
        at: "\(place).content.text",
        "The body is still compressed (\(encoding)). Export the file with decoded bodies.")
    }
    message.removeTransportHeaders()
    return Reply(.message(message))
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
    // HTTP/2's pseudo-headers begin with a colon. Firefox puts repeated values on separate lines.
    for header: HAR.Header in headers ?? [] where !header.name.hasPrefix(":") {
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

  fileprivate func body(at place: String) throws -> Data {
    guard let text else { return Data() }
    switch encoding?.lowercased() ?? "" {
    case "", "utf-8", "utf8":
      return Data(text.utf8)
    case "base64":
      guard let data: Data = Data(base64Encoded: text) ?? Self.decode(looseBase64: text) else {
        throw FormatError(at: "\(place).text", "\(text.excerpt) is not valid base64.")
      }
      return data
    case let other:
      throw FormatError(
        at: "\(place).encoding", "\(other.excerpt) is not known. Use \"base64\", or leave it out.")
    }
  }

  /// Allows for line breaks, the URL-safe alphabet and missing padding.
  private static func decode(looseBase64 text: String) -> Data? {
    var bytes: Data = Data()
    for byte: UInt8 in text.utf8 {
      switch Unicode.Scalar(byte) {
      case " ", "\t", "\r", "\n": continue
      case "-": bytes.append(UInt8(ascii: "+"))
      case "_": bytes.append(UInt8(ascii: "/"))
      default: bytes.append(byte)
      }
    }
    while !bytes.count.isMultiple(of: 4) {
      bytes.append(UInt8(ascii: "="))
    }
    return Data(base64Encoded: bytes)
  }
}
