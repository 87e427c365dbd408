import StillwaterSearch
import Testing

@Suite struct TokenTests {
  @Test(arguments: 0..<200 as Range<UInt64>)
  func anyScheduleRoundTripsAndNoCutOfItDecodes(seed: UInt64) throws {
    var generator = Generator(seed: seed)
    let token = randomToken(using: &generator)
    let text = token.description
    #expect(try Token(decoding: " \(text)\r\n") == token)
    for length in 0..<text.count {
      #expect(throws: Token.DecodingError.self) { try Token(decoding: String(text.prefix(length))) }
    }
    #expect(throws: Token.DecodingError.self) { try Token(decoding: text + "0") }
  }

  @Test(arguments: 0..<200 as Range<UInt64>)
  func aMistypedTokenIsRefused(seed: UInt64) {
    var generator = Generator(seed: seed)
    let original = Array(randomToken(using: &generator).description)
    let alphabet = Array("0123456789abcdef._-+é 🙂")
    var mistyped = original
    mistyped[generator.next(below: original.count)] =
      alphabet[generator.next(below: alphabet.count)]
    guard mistyped != original else { return }
    #expect(throws: Token.DecodingError.self) { try Token(decoding: String(mistyped)) }
  }

  @Test func saysWhatIsWrong() {
    #expect(throws: Token.DecodingError.empty) { try Token(decoding: " \n") }
    #expect(throws: Token.DecodingError.unknownVersion(3)) { try Token(decoding: "3-x-y") }
    #expect(throws: Token.DecodingError.damaged) { try Token(decoding: "1-fifo-0000") }
    #expect(throws: Token.DecodingError.malformed) {
      try Token(decoding: String(repeating: "9", count: 100_000) + "-fifo-0")
    }
  }
}

private func randomToken(using generator: inout Generator) -> Token {
  let choices = randomChoices(using: &generator)
  if Bool.random(using: &generator) { return Token(.one, choices: choices) }
  var conditions = Token.Conditions()
  if Bool.random(using: &generator) { conditions.drift = generator.next() }
  conditions.isPatient = .random(using: &generator)
  if Bool.random(using: &generator) { conditions.randomSeed = generator.next() }
  if Bool.random(using: &generator) { conditions.uuidSeed = generator.next() }
  let named = choices.map { Choice(pick: $0.pick, check: generator.next(below: 1 << 36)) }
  return Token(.two, choices: named, conditions: conditions)
}

func randomChoices(using generator: inout Generator, atMost count: Int = 8) -> [Choice] {
  var position = -1
  return (0..<generator.next(below: count + 1)).map { _ in
    position += 1 + generator.next(below: 300)
    return Choice(
      position: position, pick: 1 + generator.next(below: 20), check: generator.next(below: 4_096))
  }
}
