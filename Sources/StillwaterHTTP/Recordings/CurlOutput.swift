import Foundation

/// Reads what `curl -i` writes: the head of each reply that it got, and the body of the last.
@available(Stillwater 1, *)
enum CurlOutput {
  /// After these, `--retry` writes the next reply straight behind the body.
  private static let retriedStatuses: Set<Int> = [408, 429, 500, 502, 503, 504, 522, 524]
  private static let statusLineStart: Data = Data("HTTP/".utf8)

  static func lastReply(in data: Data, named name: String) throws -> Reply {
    var reader: LineReader = LineReader(data)
    reader.skipBlankLines()
    var head: MessageHead = try MessageHead(from: &reader)
    while let next: LineReader = nextReply(after: head, in: reader) {
      reader = next
      head = try MessageHead(from: &reader)
    }
    guard Reply.Message.finalStatuses.contains(head.status) else {
      throw FormatError(
        at: reader.place, "No final reply follows status \(head.status). The file is cut short.")
    }
    let body: Data = (head.isChunked ? unchunked(reader.rest) : nil) ?? Data(reader.rest)
    let recording: Recording = Recording(status: head.status, headers: head.headers, body: body)
    if let encoding: String = recording.remainingCompression {
      throw FormatError(
        at: "line \(reader.number + 1)",
        "The body is still compressed (\(encoding)). Record it with `curl -i --compressed`.")
    }
    return recording.reply(named: name)
  }

  /// Where curl went on to another reply. Anywhere else, a status line is part of the body.
  private static func nextReply(after head: MessageHead, in reader: LineReader) -> LineReader? {
    let isBodiless: Bool = isWrittenWithoutBody(head)
    let bodyLengths: [Int] = (isBodiless ? [0] : []) + (head.length.map { [$0] } ?? [])
    for length: Int in bodyLengths {
      var next: LineReader = reader
      guard next.take(length) != nil else { continue }
      next.skipBlankLines()
      if next.rest.starts(with: statusLineStart) { return next }
    }
    guard retriedStatuses.contains(head.status), reader.rest.count != head.length else {
      return nil
    }
    // The body was decoded or left out, so its length says nothing.
    var next: LineReader = reader
    while let found: Range<Int> = next.rest.range(of: statusLineStart) {
      _ = next.take(found.lowerBound - next.rest.startIndex)
      var trial: LineReader = next
      if (try? MessageHead(from: &trial))?.headers.isEmpty == false { return next }
      _ = next.take(1)
    }
    return nil
  }

  /// Whether it may be a reply that curl passes over: an interim one, a proxy's, a redirect or a challenge.
  private static func isWrittenWithoutBody(_ head: MessageHead) -> Bool {
    guard (200..<300).contains(head.status) else {
      return head.status < 400 || [401, 407].contains(head.status)
    }
    let hasContent: Bool = head.headers["Content-Type"] != nil || head.length ?? 0 > 0
    return !hasContent || head.reason.lowercased().contains("established")
  }

  /// Joins the chunks that `curl --raw` leaves. Returns `nil` if the body is not in chunks.
  private static func unchunked(_ data: Data) -> Data? {
    var reader: LineReader = LineReader(data)
    var body: Data = Data()
    while let size: Int = reader.next().flatMap(MessageHead.chunkSize) {
      guard size > 0 else {
        // A decoded body of "0" has nothing after it.
        let isEnd: Bool = !(body.isEmpty && reader.rest.isEmpty) && hasOnlyTrailers(reader)
        return isEnd ? body : nil
      }
      guard let chunk: Data = reader.take(size), reader.next() == "" else { return nil }
      body.append(chunk)
    }
    return nil
  }

  private static func hasOnlyTrailers(_ reader: LineReader) -> Bool {
    var reader: LineReader = reader
    while let line: String = reader.next() {
      guard line.trimmed.isEmpty || line.contains(":") else { return false }
    }
    return true
  }
}
