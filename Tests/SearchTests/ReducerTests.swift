import StillwaterSearch
import Testing

@Suite struct ReducerTests {
  @Test(arguments: 0..<200 as Range<UInt64>)
  func findsExactlyTheChoicesThatAFailureNeeds(seed: UInt64) {
    var generator = Generator(seed: seed)
    let choices = randomChoices(using: &generator, atMost: 60)
    let needed = choices.filter { _ in generator.next(below: 8) == 0 }
    var reducer = Reducer(failing: choices, attempts: 10_000)
    while let candidate = reducer.nextCandidate() {
      #expect(candidate.count < reducer.best.count)
      if needed.allSatisfy(candidate.contains) { reducer.failedAgain(with: candidate) }
    }
    #expect(reducer.best == needed)
  }

  @Test func stopsAtItsCapAndKeepsWhatItHas() {
    let choices = (0..<100).map { Choice(position: $0, pick: 1) }
    var reducer = Reducer(failing: choices, attempts: 7)
    var attempts = 0
    while reducer.nextCandidate() != nil { attempts += 1 }
    #expect(attempts == 7)
    #expect(reducer.best == choices)
  }
}
