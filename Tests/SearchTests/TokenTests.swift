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
    let alphabet = Array("0123456789abcdef._-+:é 🙂")
    var mistyped = original
    mistyped[generator.next(below: original.count)] =
      alphabet[generator.next(below: alphabet.count)]
    guard mistyped != original else { return }
    #expect(throws: Token.DecodingError.self) { try Token(decoding: String(mistyped)) }
  }

  @Test func saysWhatIsWrong() {
    #expect(throws: Token.DecodingError.empty) { try Token(decoding: " \n") }
    #expect(throws: Token.DecodingError.unknownVersion(4)) { try Token(decoding: "4-x-y") }
    #expect(throws: Token.DecodingError.damaged) { try Token(decoding: "1-fifo-0000") }
    #expect(throws: Token.DecodingError.malformed) {
      try Token(decoding: String(repeating: "9", count: 100_000) + "-fifo-0")
    }
  }

  /// A checksum only catches accidents, so the decoder must also refuse what a person has put together.
  @Test(arguments: [
    "3-o", "3-o1", "3-x1:1", "3-h1:1:1:1", "3-o1:1_", "3-s1.2", "3-s1.0.0.9.0.0.1.1",
    "3-s1.0.0.0.0.0.0.1", "3-fifo+c1", "3-fifo+", "3-v1:zzzzzzzzzzzzzzzzzzzz", "2-1", "1-1.x.1",
  ])
  func nonsenseWithARightChecksumIsRefused(body: String) {
    let checksum = String(StableID(body).bits & 0xffff | 0x10000, radix: 16).dropFirst()
    #expect(throws: Token.DecodingError.malformed) { try Token(decoding: "\(body)-\(checksum)") }
  }
}

private func randomToken(using generator: inout Generator) -> Token {
  var token = Token(
    .constraints((0..<generator.next(below: 8)).map { _ in randomConstraint(&generator) }))
  if generator.next(below: 4) == 0 {
    let methods: [SearchRecipe.Method] = [
      .portfolio, .random, .pct(depth: 4), .exhaustive(bound: nil), .exhaustive(bound: 0),
    ]
    var recipe = SearchRecipe(
      methods[generator.next(below: methods.count)], seed: generator.next(),
      isInsideSteps: .random(using: &generator), drift: Int64(generator.next(below: 1 << 40)))
    recipe.shard = Shard(index: generator.next(below: 3), count: 3)
    token.schedule = .run(1 + generator.next(below: 1 << 30), of: recipe)
  }
  if Bool.random(using: &generator) { token.conditions.drift = generator.next() }
  token.conditions.isPatient = .random(using: &generator)
  if Bool.random(using: &generator) { token.conditions.randomSeed = generator.next() }
  if Bool.random(using: &generator) { token.conditions.uuidSeed = generator.next() }
  if Bool.random(using: &generator) { token.failure = Fingerprint(of: ["\(generator.next())"]) }
  if Bool.random(using: &generator) { token.testCase = Fingerprint(of: ["test", "case"]) }
  return token
}

/// Its names are short enough for a token to keep them whole.
private func randomConstraint(_ generator: inout Generator) -> Constraint {
  func name() -> StableID { StableID(bits: UInt64(generator.next(below: 1_000_000))) }
  func count() -> Int32 { Int32(generator.next(below: 3) * generator.next(below: 500)) }
  func moment() -> Moment {
    var moment = Moment(agent: name(), job: count(), site: name(), visit: count())
    (moment.pickCount, moment.gapCount) = (count(), count())
    return moment
  }
  let effects: [Constraint.Effect] =
    [
      .overtaken(by: name()), .held(until: moment(), passes: 9), .held(until: nil, passes: 1),
      .cancels(name()),
    ]
    + [.value, .race, .priority, .drift].map { .answer($0, Int(count())) }
  return Constraint(at: moment(), effects[Int(count()) % effects.count])
}
