import Foundation

/// Reads what `curl -i` writes: the head of each reply that it got, and the body of the last.
@available(Stillwater 1, *)
enum CurlOutput {
  private struct Head {
    let status: Int
    let reason: String
    var headers: Headers = [:]

    var length: Int? {
      headers["Content-Length"].flatMap { (text: String) in Int(text) }
    }

    /// Whether curl would go on to another reply. If not, a status line that follows is the body.
    var mayBeFollowed: Bool {
      guard (200..<300).contains(status) else {
        return status < 400 || [401, 407].contains(status)
      }
      let hasContent: Bool = headers["Content-Type"] != nil || length ?? 0 > 0
      return !hasContent || reason.lowercased().contains("established")
    }
  }

  static func lastMessage(in data: Data) throws -> Reply.Message {
    var reader: LineReader = LineReader(data)
    reader.skipBlankLines()
    var head: Head = try readHead(from: &reader)
    while head.mayBeFollowed, let next: LineReader = nextReply(after: head, in: reader) {
      reader = next
      head = try readHead(from: &reader)
    }
    guard Reply.Message.finalStatuses.contains(head.status) else {
      throw FormatError(
        at: reader.place, "No final reply follows status \(head.status). The file is cut short.")
    }
    let isChunked: Bool = head.headers["Transfer-Encoding"]?.lowercased() == "chunked"
    let body: Data = (isChunked ? unchunked(reader.rest) : nil) ?? Data(reader.rest)
    var message: Reply.Message = Reply.Message(
      status: head.status, headers: head.headers, body: body)
    if let encoding: String = message.remainingCompression {
      throw FormatError(
        at: "line \(reader.number + 1)",
        "The body is still compressed (\(encoding)). Record it with `curl -i --compressed`.")
    }
    message.removeTransportHeaders()
    return message
  }

  /// Finds a status line right after a head, or else after the body that the head announces.
  private static func nextReply(after head: Head, in reader: LineReader) -> LineReader? {
    for bodyLength: Int in [0, head.length ?? 0] {
      var next: LineReader = reader
      _ = next.take(bodyLength)
      next.skipBlankLines()
      if next.rest.starts(with: "HTTP/".utf8) { return next }
    }
    return nil
  }

  private static func readHead(from reader: inout LineReader) throws -> Head {
    guard let statusLine: String = reader.next() else { throw FormatError("The file is empty.") }
    var head: Head = try parse(statusLine: statusLine, at: reader.place)
    var fields: [Headers.Element] = []
    var isComplete: Bool = false
    while !isComplete, let line: String = reader.next() {
      if line.trimmed.isEmpty {
        isComplete = true
      } else if line.first?.isWhitespace == true, !fields.isEmpty {
        fields[fields.count - 1].value += " " + line.trimmed
      } else {
        fields.append(try parse(headerLine: line, at: reader.place))
      }
    }
    for (name, value): Headers.Element in fields {
      head.headers.add(name, value)
    }
    // Editors drop the blank line at the end of a reply that has no body.
    guard isComplete || head.length == 0 || head.status == 204 || head.status >= 300 else {
      throw FormatError(
        at: reader.place,
        "The file ends before the blank line that ends the headers. It may be cut short.")
    }
    return head
  }

  private static func parse(statusLine line: String, at place: String) throws -> Head {
    let words: [Substring] = line.split(maxSplits: 2, whereSeparator: \.isWhitespace)
    guard line.hasPrefix("HTTP/") else {
      throw FormatError(
        at: place,
        """
        Expected a status line such as "HTTP/1.1 200 OK", but found \(line.excerpt). Record with \
        `curl -si URL > FILE`, or use `.file(_:)` for a body alone.
        """)
    }
    guard words.count > 1, words[1].count == 3, let status: Int = Int(words[1]), status >= 100
    else {
      throw FormatError(at: place, "The status line \(line.excerpt) has no three-digit status.")
    }
    return Head(status: status, reason: words.dropFirst(2).joined())
  }

  private static func parse(headerLine line: String, at place: String) throws -> Headers.Element {
    let (start, value): (Substring, Substring?) = line[...].cut(at: ":")
    let name: String = start.trimmed
    guard let value, name.isToken else {
      throw FormatError(
        at: place,
        """
        Expected a header such as "Name: value", but found \(line.excerpt). A blank line must \
        come before the body.
        """)
    }
    return (name, value.trimmed)
  }

  /// Joins the chunks that `curl --raw` leaves. Returns `nil` if the body is not in chunks.
  private static func unchunked(_ data: Data) -> Data? {
    var reader: LineReader = LineReader(data)
    var body: Data = Data()
    while let line: String = reader.next(), let size: Int = Int(line[...].cut(at: ";").0, radix: 16)
    {
      if size == 0 { return endsLikeChunks(reader) ? body : nil }
      guard let chunk: Data = reader.take(size), reader.next() == "" else { return nil }
      body.append(chunk)
    }
    return nil
  }

  /// Only trailers and a blank line follow the last chunk. A decoded body of "0" has neither.
  private static func endsLikeChunks(_ reader: LineReader) -> Bool {
    var reader: LineReader = reader
    while let line: String = reader.next() {
      if line.isEmpty { return reader.rest.isEmpty }
      if !line.contains(":") { return false }
    }
    return false
  }
}

@available(Stillwater 1, *)
extension Reply.Message {
  /// The `Content-Encoding`, if the body looks as if it had never been decoded.
  var remainingCompression: String? {
    guard let encoding: String = headers["Content-Encoding"]?.lowercased() else { return nil }
    let type: String = headers["Content-Type"]?.lowercased() ?? ""
    let isUTF8Type: Bool = type.contains("json") || type.contains("utf-8")
    let isCompressed: Bool =
      switch encoding {
      case "gzip", "x-gzip": body.starts(with: [0x1F, 0x8B]) && !type.contains("gzip")
      case "zstd": body.starts(with: [0x28, 0xB5, 0x2F, 0xFD])
      // These two have no signature.
      case "br", "deflate": isUTF8Type && String(validating: body, as: UTF8.self) == nil
      default: false
      }
    return isCompressed ? encoding : nil
  }
}
