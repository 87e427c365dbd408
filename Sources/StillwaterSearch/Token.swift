/// A schedule as text, such as `1-2.1.a4f_0.2.03c-9f3c`. `docs/exploring.md` gives the format.
package struct Token: Equatable, Sendable, CustomStringConvertible {
  package enum DecodingError: Error, Equatable {
    case empty
    case malformed
    /// The checksum does not match: the token was cut, added to or mistyped.
    case damaged
    case unknownVersion(Int)
  }

  private static let version: Int = 1
  private static let noChoices: Substring = "fifo"

  package let choices: [Choice]

  package init(choices: [Choice]) {
    self.choices = choices
  }

  package init(decoding text: String) throws(DecodingError) {
    let words: [Substring] = text.split(whereSeparator: \.isWhitespace)
    guard let word: Substring = words.first else { throw .empty }
    let parts: [Substring] = word.split(separator: "-", omittingEmptySubsequences: false)
    guard words.count == 1, parts.count == 3, let version: Int = Self.number(parts[0]) else {
      throw .malformed
    }
    guard version == Self.version else { throw .unknownVersion(version) }
    guard parts[2] == Self.checksum(of: "\(parts[0])-\(parts[1])") else { throw .damaged }
    choices = parts[1] == Self.noChoices ? [] : try Self.decodeChoices(parts[1])
  }

  package var description: String {
    var entries: [String] = []
    var nextPosition: Int = 0
    for choice: Choice in choices {
      let check: String = Self.hexadecimal(choice.check, width: 3)
      entries.append("\(choice.position - nextPosition).\(choice.pick).\(check)")
      nextPosition = choice.position + 1
    }
    let schedule: String = entries.isEmpty ? String(Self.noChoices) : entries.joined(separator: "_")
    let body: String = "\(Self.version)-\(schedule)"
    return "\(body)-\(Self.checksum(of: body))"
  }

  private static func decodeChoices(_ text: Substring) throws(DecodingError) -> [Choice] {
    var choices: [Choice] = []
    var nextPosition: Int = 0
    for entry: Substring in text.split(separator: "_", omittingEmptySubsequences: false) {
      let fields: [Substring] = entry.split(separator: ".", omittingEmptySubsequences: false)
      guard fields.count == 3,
        let gap: Int = number(fields[0]),
        let pick: Int = number(fields[1]), pick > 0,
        let check: Int = number(fields[2], radix: 16), check <= Choice.checkMask
      else { throw .malformed }
      choices.append(Choice(position: nextPosition + gap, pick: pick, check: check))
      nextPosition += gap + 1
    }
    return choices
  }

  /// Nine digits at most, so that no sum of them overflows.
  private static func number(_ digits: Substring, radix: Int = 10) -> Int? {
    guard digits.utf8.count <= 9, digits.allSatisfy(\.isHexDigit) else { return nil }
    return Int(digits, radix: radix)
  }

  /// FNV-1a, scrambled and cut to 16 bits.
  private static func checksum(of body: String) -> String {
    var hash: UInt64 = 0xcbf2_9ce4_8422_2325
    for byte: UInt8 in body.utf8 {
      hash = (hash ^ UInt64(byte)) &* 0x100_0000_01b3
    }
    return hexadecimal(Int(Generator.mix(hash) & 0xffff), width: 4)
  }

  private static func hexadecimal(_ value: Int, width: Int) -> String {
    let digits: String = String(value, radix: 16)
    return String(repeating: "0", count: max(0, width - digits.count)) + digits
  }
}
