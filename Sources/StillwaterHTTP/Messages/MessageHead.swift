import Foundation

/// The status line and the headers of a reply, as HTTP/1.1 and curl write them.
@available(Stillwater 1, *)
struct MessageHead {
  let status: Int
  let reason: String
  private(set) var headers: Headers = [:]

  var length: Int? { headers["Content-Length"].flatMap { (text: String) in Int(text) } }
  var isChunked: Bool { headers["Transfer-Encoding"]?.lowercased().hasSuffix("chunked") == true }

  init(from reader: inout LineReader) throws {
    guard let statusLine: String = reader.next() else { throw FormatError("The file is empty.") }
    (status, reason) = try Self.parse(statusLine: statusLine, at: reader.place)
    var fields: [Headers.Element] = []
    var isComplete: Bool = false
    while !isComplete, let line: String = reader.next() {
      if line.trimmed.isEmpty {
        isComplete = true
      } else if line.first?.isWhitespace == true, !fields.isEmpty {
        fields[fields.count - 1].value += " " + line.trimmed
      } else {
        fields.append(try Self.parse(headerLine: line, at: reader.place))
      }
    }
    for (name, value): Headers.Element in fields {
      headers.add(name, value)
    }
    // Editors drop the blank line at the end of a reply that has no body.
    guard isComplete || length == 0 || status == 204 || status >= 300 else {
      throw FormatError(
        at: reader.place,
        "The file ends before the blank line that ends the headers. It may be cut short.")
    }
  }

  private static func parse(statusLine line: String, at place: String) throws -> (Int, String) {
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
    return (status, words.dropFirst(2).joined())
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

  /// `nil` if `line` does not begin a chunk.
  static func chunkSize(in line: String) -> Int? {
    UInt32(line[...].cut(at: ";").0, radix: 16).map(Int.init)
  }
}
