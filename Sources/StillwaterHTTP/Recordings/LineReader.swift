import Foundation

/// Reads lines from the front of some bytes, and leaves the rest as it is.
@available(Stillwater 1, *)
struct LineReader {
  private static let lineFeed: UInt8 = 0x0A
  private static let carriageReturn: UInt8 = 0x0D

  private(set) var rest: Data
  /// The number of the line that was read last.
  private(set) var number: Int = 0
  private let terminator: UInt8

  /// Lines end in a line feed after any carriage returns, or in a bare return if the first does.
  init(_ data: Data) {
    rest = data
    let firstEnd: Data = data.drop { (byte: UInt8) in
      byte != Self.lineFeed && byte != Self.carriageReturn
    }
    let hasLineFeed: Bool = firstEnd.prefix(3).drop(while: Self.isReturn).first == Self.lineFeed
    terminator = hasLineFeed ? Self.lineFeed : Self.carriageReturn
  }

  /// The line that was read last, for an error.
  var place: String {
    "line \(max(number, 1))"
  }

  /// The next line without its end. One that is not UTF-8 is read as Latin-1, as HTTP allows.
  mutating func next() -> String? {
    guard !rest.isEmpty else { return nil }
    var line: Data = rest.prefix { (byte: UInt8) in byte != terminator }
    rest = rest.dropFirst(line.count + 1)
    number += 1
    while line.last == Self.carriageReturn {
      line = line.dropLast()
    }
    return String(validating: line, as: UTF8.self)
      ?? String(data: line, encoding: .isoLatin1)
  }

  /// Takes exactly `count` bytes, if there are that many.
  mutating func take(_ count: Int) -> Data? {
    guard (0...rest.count).contains(count) else { return nil }
    defer { rest = rest.dropFirst(count) }
    return rest.prefix(count)
  }

  mutating func skipBlankLines() {
    let blanks: [UInt8] = [0x20, 0x09, Self.lineFeed, Self.carriageReturn]
    let skipped: Data = rest.prefix(while: blanks.contains)
    number += skipped.count { (byte: UInt8) in byte == terminator }
    rest = rest.dropFirst(skipped.count)
  }

  private static func isReturn(_ byte: UInt8) -> Bool {
    byte == carriageReturn
  }
}

@available(Stillwater 1, *)
extension StringProtocol {
  var trimmed: String {
    trimmingCharacters(in: .whitespacesAndNewlines)
  }

  /// Whether HTTP allows this as a method or as the name of a header.
  var isToken: Bool {
    !isEmpty
      && allSatisfy { (character: Character) in
        character.isASCII && (character.isLetter || character.isNumber)
          || "!#$%&'*+-.^_`|~".contains(character)
      }
  }

  /// The start of the text in quotes, safe to print.
  var excerpt: String {
    (String(prefix(60)) + (dropFirst(60).isEmpty ? "" : "…")).debugDescription
  }
}
