import Foundation

/// The replies that a HAR file holds for one request, in the order that they were asked for.
@available(Stillwater 1, *)
struct HARRoute {
  private struct Key: Hashable {
    let method: String?
    let address: Address?
    var body: RequestBody?
  }

  let pattern: RequestPattern
  var responses: [StubResponse] = []

  static func all(in data: Data) throws -> [HARRoute] {
    var replies: [(key: Key, pattern: RequestPattern, reply: Reply)] = []
    var bodies: [Key: Set<RequestBody?>] = [:]
    for (index, entry) in inOrderOfTime(try HAR(data).log.entries) {
      try entry.checkMethod(at: "log.entries[\(index)]")
      let pattern = RequestPattern(
        method: entry.request.method.trimmed, exactly: entry.request.url.trimmed)
      // Browsers also list `data:` URLs, extensions and web sockets, and proxies their tunnels.
      guard pattern.address?.origin?.hasPrefix("http") == true, pattern.method != "CONNECT",
        let reply = try entry.reply(at: "log.entries[\(index)].response")
      else { continue }
      let body = entry.request.postData?.body
      bodies[Key(method: pattern.method, address: pattern.address), default: []].insert(body)
      replies.append(
        (Key(method: pattern.method, address: pattern.address, body: body), pattern, reply))
    }
    var routes: [HARRoute] = []
    var positions: [Key: Int] = [:]
    // The newest stub answers first, so those for any body go before those for one.
    for (key, pattern, reply) in replies.filter({ $0.key.body == nil })
      + replies.filter({ $0.key.body != nil })
    {
      if positions[key] == nil {
        positions[key] = routes.count
        // A body often has a time or a random number in it, so it counts only where it must.
        let isShared = bodies[Key(method: key.method, address: key.address), default: []].count > 1
        routes.append(
          HARRoute(pattern: key.body.flatMap { isShared ? pattern.body($0) : nil } ?? pattern))
      }
      routes[positions[key, default: 0]].responses.append(StubResponse(reply))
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
    // A browser notes an error also when it only drops a reply that has no body to read.
    if !hasNoBody && response.errorText != nil { return Reply(.failure(failure)) }
    if !hasNoBody, let fault = response.fault(of: body) {
      let why = """
        The HAR file \(fault) for \(request.method) \(request.url), at \(place). Export it with \
        content, or add a stub for this request after `load(har:)`.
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
    let text: String = response?.errorText ?? "The request failed when it was recorded"
    let known: (word: String, code: URLError.Code)? = Self.errorCodes.first {
      (word: String, _: URLError.Code) in text.contains(word)
    }
    return URLError(known?.code ?? .networkConnectionLost, text, URL(string: request.url))
  }
}

@available(Stillwater 1, *)
extension HAR.PostData {
  /// `nil` if the tool has left it out.
  fileprivate var body: RequestBody? {
    if let text = text?.text, !text.isEmpty { return RequestBody(Data(text.utf8), type: mimeType) }
    guard let params, !params.isEmpty, RequestBody.isForm(mimeType) else { return nil }
    let fields = params.map {
      FormItem(name: $0.name[...].percentDecoded, value: $0.value?.text[...].percentDecoded ?? "")
    }
    return .form(fields.sorted())
  }
}

@available(Stillwater 1, *)
extension HAR.Response {
  fileprivate var errorText: String? {
    [error, failureText].compactMap { $0?.text.trimmed }.first { !$0.isEmpty }
  }

  /// What the file has done to the body, if it says that there was more than `body`.
  fileprivate func fault(of body: Data) -> String? {
    guard !body.isEmpty else { return content?.isOmitted == true ? "leaves out the body" : nil }
    let headers = allHeaders
    // Text is saved as Unicode, which drops a byte order mark and can shorten a wide encoding.
    let isText = content?.encoding?.lowercased() != "base64"
    let types = [content?.mimeType] + (self.headers ?? []).map(\.value?.text)
    if isText && types.contains(where: { $0?.contains(/(?i)charset="?utf-?(16|32)/) == true }) {
      return nil
    }
    let lengths = [
      content?.size?.text, headers["Content-Encoding"] == nil ? headers["Content-Length"] : nil,
    ]
    let length = lengths.compactMap { $0.flatMap { Double($0.trimmed) } }.max() ?? 0
    guard length > Double(body.count), !(isText && length == Double(body.count + 3)) else {
      return nil
    }
    return "has only \(body.count) of the \(String(format: "%.0f", length)) bytes of the body"
  }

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
