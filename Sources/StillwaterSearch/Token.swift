/// A schedule as text, such as `2-1.k3x9a2m_2.0b7qq1e-9f3c`. `docs/exploring.md` gives the format.
package struct Token: Equatable, Sendable, CustomStringConvertible {
  package enum Version: Int, Sendable {
    case one = 1
    case two

    var checkFormat: (radix: Int, width: Int) { self == .one ? (16, 3) : (36, 7) }
    /// The radix to the power of the width.
    var checkLimit: Int { self == .one ? 4_096 : 78_364_164_096 }
  }

  /// What a run depended on, besides its choices.
  package struct Conditions: Equatable, Sendable {
    package var randomSeed: UInt64?
    package var uuidSeed: UInt64?
    /// Whether a loop that may be spinning goes on for as long as it does under `simulate`.
    package var isPatient: Bool = false
    /// How late ready work may be, in nanoseconds, if a timer overtook any.
    package var drift: UInt64?

    package init() {}

    package var hasRandomness: Bool { randomSeed != nil || uuidSeed != nil }
  }

  package enum DecodingError: Error, Equatable {
    case empty
    case malformed
    /// The checksum does not match: the token was cut, added to or mistyped.
    case damaged
    case unknownVersion(Int)
  }

  private static let noChoices: String = "fifo"

  package let version: Version
  package var choices: [Choice]
  package private(set) var conditions: Conditions

  package init(_ version: Version = .two, choices: [Choice], conditions: Conditions = Conditions())
  {
    self.version = version
    self.choices = choices
    self.conditions = conditions
  }

  package init(decoding text: String) throws(DecodingError) {
    let words: [Substring] = text.split(whereSeparator: \.isWhitespace)
    guard let word: Substring = words.first else { throw .empty }
    let parts: [Substring] = word.fields(separator: "-")
    guard words.count == 1, parts.count == 3 else { throw .malformed }
    let number: Int = try parts[0].number()
    guard let version: Version = Version(rawValue: number) else { throw .unknownVersion(number) }
    guard parts[2] == Self.checksum(of: "\(parts[0])-\(parts[1])") else { throw .damaged }

    self.init(version, choices: [])
    let sections: [Substring] = version == .one ? [parts[1]] : parts[1].fields(separator: "+")
    for entry: Substring in sections[0].fields(separator: "_") where sections[0] != Self.noChoices {
      try decodeChoice(entry.fields(separator: "."))
    }
    for condition: Substring in sections.dropFirst() {
      try decodeCondition(condition)
    }
  }

  package var description: String {
    let (radix, width) = version.checkFormat
    let entries: [String] = choices.indices.map { index in
      let choice: Choice = choices[index]
      let gap: Int = choice.position - (index == 0 ? 0 : choices[index - 1].position + 1)
      let entry: String = "\(choice.pick).\(Self.digits(choice.check, radix: radix, width: width))"
      return version == .one ? "\(gap).\(entry)" : entry
    }
    let sections: [String?] = [
      entries.isEmpty ? Self.noChoices : entries.joined(separator: "_"),
      conditions.drift.map { "d" + String($0, radix: 36) },
      conditions.isPatient ? "p" : nil,
      conditions.randomSeed.map { "r" + String($0, radix: 36) },
      conditions.uuidSeed.map { "u" + String($0, radix: 36) },
    ]
    let body: String = "\(version.rawValue)-" + sections.compactMap(\.self).joined(separator: "+")
    return "\(body)-\(Self.checksum(of: body))"
  }

  private mutating func decodeChoice(_ fields: [Substring]) throws(DecodingError) {
    guard fields.count == (version == .one ? 3 : 2) else { throw .malformed }
    var choice: Choice = Choice(
      pick: try fields[fields.count - 2].number(),
      check: try fields[fields.count - 1].number(radix: version.checkFormat.radix))
    guard choice.pick > 0, choice.check < version.checkLimit else { throw .malformed }
    if version == .one {
      choice.position = try (choices.last?.position ?? -1) + 1 + fields[0].number()
    }
    choices.append(choice)
  }

  private mutating func decodeCondition(_ text: Substring) throws(DecodingError) {
    switch (text.first, UInt64(text.dropFirst(), radix: 36)) {
    case ("d", let drift?): conditions.drift = drift
    case ("p", nil): conditions.isPatient = true
    case ("r", let seed?): conditions.randomSeed = seed
    case ("u", let seed?): conditions.uuidSeed = seed
    default: throw .malformed
    }
  }

  private static func checksum(of body: String) -> String {
    digits(Int(StableID(body).bits & 0xffff), radix: 16, width: 4)
  }

  private static func digits(_ value: Int, radix: Int, width: Int) -> String {
    let digits: String = String(value, radix: radix)
    return String(repeating: "0", count: max(0, width - digits.count)) + digits
  }
}

extension Substring {
  fileprivate func fields(separator: Character) -> [Substring] {
    split(separator: separator, omittingEmptySubsequences: false)
  }

  /// Nine digits at most, so that no sum of them overflows.
  fileprivate func number(radix: Int = 10) throws(Token.DecodingError) -> Int {
    guard utf8.count <= 9, first != "+", let value: Int = Int(self, radix: radix) else {
      throw .malformed
    }
    return value
  }
}
