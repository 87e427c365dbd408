import StillwaterSearch
import Testing

@Suite struct ReducerTests {
  @Test(arguments: 0..<200 as Range<UInt64>)
  func findsExactlyTheChoicesThatAFailureNeeds(seed: UInt64) {
    var generator = Generator(seed: seed)
    let choices = randomChoices(using: &generator, atMost: 60)
    let needed = choices.filter { _ in generator.next(below: 8) == 0 }
    guard !needed.isEmpty else { return }
    var reducer = Reducer(failing: choices)
    while let candidate = reducer.nextCandidate() {
      #expect(candidate.count < reducer.best.count)
      if needed.allSatisfy(candidate.contains) { reducer.failedAgain(with: candidate) }
    }
    #expect(reducer.best == needed)
  }

  @Test func oneChoiceAmongManyTakesFewAttempts() {
    let choices = (0..<50_000).map { Choice(position: $0, pick: 1) }
    var reducer = Reducer(failing: choices)
    var attempts = 0
    while let candidate = reducer.nextCandidate() {
      attempts += 1
      if candidate.contains(choices[31_415]) { reducer.failedAgain(with: candidate) }
    }
    #expect(reducer.best == [choices[31_415]])
    #expect(attempts <= 40)
  }
}
