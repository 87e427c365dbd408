// How a token writes a constraint: a letter, and then groups of base-36 numbers.

extension Constraint {
  private static let answerLetters: [Decision.Kind: Character] = [
    .value: "v", .race: "r", .priority: "p", .drift: "d", .liberty: "l", .pause: "z", .fault: "f",
  ]

  var text: String {
    let (letter, details): (Character?, [[UInt64]]) =
      switch effect {
      case .overtaken(let agent): ("o", [[agent.shortened]])
      case .held(let until, let passes):
        ("h", [[UInt64(passes)]] + (until.map { [$0.trimmed] } ?? []))
      case .cancels(let task): ("c", [[task.shortened]])
      case .answer(let kind, let pick): (Self.answerLetters[kind], [[UInt64(pick)]])
      }
    return "\(letter ?? "?")" + ([moment.trimmed] + details).map(written).joined(separator: ":")
  }

  init(decoding text: Substring) throws(Token.DecodingError) {
    let groups = try text.dropFirst().fields(separator: ":").map {
      group throws(Token.DecodingError) in
      try group.numbers()
    }
    guard groups.count >= 2, groups.count <= (text.first == "h" ? 3 : 2) else { throw .malformed }
    let (agent, count) = (StableID(bits: groups[1][0]), Int(Int32(clamping: groups[1][0])))
    moment = Moment(numbers: groups[0])
    switch text.first {
    case "o": effect = .overtaken(by: agent)
    case "h": effect = .held(until: groups.dropFirst(2).first.map(Moment.init), passes: count)
    case "c": effect = .cancels(agent)
    case let letter:
      guard let kind = Self.answerLetters.first(where: { $1 == letter })?.key else {
        throw .malformed
      }
      effect = .answer(kind, count)
    }
  }
}

extension Moment {
  fileprivate var trimmed: [UInt64] {
    Array(numbers[...(numbers.lastIndex { $0 != 0 } ?? 0)])
  }
}

func written(_ numbers: [UInt64]) -> String {
  numbers.map { String($0, radix: 36) }.joined(separator: ".")
}

extension Substring {
  func fields(separator: Character) -> [Substring] {
    split(separator: separator, omittingEmptySubsequences: false)
  }

  /// One or more numbers with dots between them.
  func numbers(radix: Int = 36) throws(Token.DecodingError) -> [UInt64] {
    try fields(separator: ".").map { field throws(Token.DecodingError) in
      guard let number = UInt64(field, radix: radix) else { throw .malformed }
      return number
    }
  }
}
