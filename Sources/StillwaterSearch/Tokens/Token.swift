/// A schedule and the failure that it gave, as text. `docs/token-format.md` has the format.
package struct Token: Equatable, Sendable, CustomStringConvertible {
  package enum Schedule: Equatable, Sendable {
    case constraints([Constraint])
    /// The run of a search with this number, from one. It stands in for constraints that are too long.
    case run(Int, of: SearchRecipe)
    case earlier(EarlierSchedule)
  }

  /// What a run depended on, besides its schedule.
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

  /// A longer token, in bytes, names its search and run in place of its constraints.
  package static let sizeLimit: Int = 2_000
  static let noConstraints: String = "fifo"
  private static let version: Int = 3

  package var schedule: Schedule
  package var conditions: Conditions
  /// `nil` if it is not known how the run failed, as when it ended the process.
  package var failure: Fingerprint?
  /// For a case of a parameterized test: the test's name, and the case's arguments.
  package var testCase: Fingerprint?

  package init(_ schedule: Schedule, conditions: Conditions = Conditions()) {
    (self.schedule, self.conditions) = (schedule, conditions)
  }

  package init(decoding text: String) throws(DecodingError) {
    let words = text.split(whereSeparator: \.isWhitespace)
    guard let word = words.first else { throw .empty }
    let parts = word.fields(separator: "-")
    guard words.count == 1, parts.count == 3, let version = Int(parts[0]) else { throw .malformed }
    guard (1...Self.version).contains(version) else { throw .unknownVersion(version) }
    guard word == Self.sealed("\(parts[0])-\(parts[1])") else { throw .damaged }

    let sections = parts[1].fields(separator: "+")
    let entries = sections[0] == Self.noConstraints ? [] : sections[0].fields(separator: "_")
    if version < Self.version {
      self.init(.earlier(try EarlierSchedule(entries, version: version, text: String(word))))
    } else if sections[0].first == "s" {
      let numbers = try sections[0].dropFirst().numbers()
      guard let recipe = SearchRecipe(numbers: numbers.dropFirst()) else { throw .malformed }
      self.init(.run(Int(clamping: numbers[0]), of: recipe))
    } else {
      self.init(.constraints(try entries.map(Constraint.init(decoding:))))
    }
    for section in sections.dropFirst() { try decodeCondition(section) }
  }

  package var description: String {
    let steps: String
    switch schedule {
    case .earlier(let earlier): return earlier.text
    case .run(let number, let recipe): steps = "s" + written([UInt64(number)] + recipe.numbers)
    case .constraints([]): steps = Self.noConstraints
    case .constraints(let list): steps = list.map(\.text).joined(separator: "_")
    }
    let sections: [(letter: String, numbers: [UInt64]?)] = [
      ("d", conditions.drift.map { [$0] }), ("p", conditions.isPatient ? [] : nil),
      ("r", conditions.randomSeed.map { [$0] }), ("u", conditions.uuidSeed.map { [$0] }),
      ("f", failure?.parts), ("c", testCase?.parts),
    ]
    let rest = sections.compactMap { letter, numbers in numbers.map { "+" + letter + written($0) } }
    return Self.sealed("\(Self.version)-\(steps)\(rest.joined())")
  }

  private mutating func decodeCondition(_ text: Substring) throws(DecodingError) {
    let numbers = text.count > 1 ? try text.dropFirst().numbers() : []
    switch (text.first, numbers.count) {
    case ("d", 1): conditions.drift = numbers[0]
    case ("p", 0): conditions.isPatient = true
    case ("r", 1): conditions.randomSeed = numbers[0]
    case ("u", 1): conditions.uuidSeed = numbers[0]
    case ("f", 1...2): failure = Fingerprint(parts: numbers)
    case ("c", 2): testCase = Fingerprint(parts: numbers)
    default: throw .malformed
    }
  }

  /// Appends four hex digits that hash `body`.
  private static func sealed(_ body: String) -> String {
    body + "-" + String(StableID(body).bits & 0xffff | 0x10000, radix: 16).dropFirst()
  }
}

/// Short hashes of a few texts, by which a token recognizes something without storing it.
package struct Fingerprint: Equatable, Sendable {
  /// Each hash is kept to four base-36 digits.
  private static let partLimit: UInt64 = 1_679_616

  package let parts: [UInt64]
}

extension Fingerprint {
  package init(of texts: [String]) {
    parts = texts.map { StableID($0).bits % Self.partLimit }
  }

  /// Whether any part is the same in both. An edit seldom changes all of them.
  package func resembles(_ other: Fingerprint) -> Bool {
    zip(parts, other.parts).contains(where: ==)
  }
}
