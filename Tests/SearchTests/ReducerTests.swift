import StillwaterSearch
import Testing

@Suite struct ReducerTests {
  private func cancellations(_ count: Int) -> [Constraint] {
    (0..<count).map { Constraint(at: Moment(agent: .root.followed(by: $0)), .cancels(.root)) }
  }

  @Test(arguments: 0..<200 as Range<UInt64>)
  func findsExactlyTheConstraintsThatAFailureNeeds(seed: UInt64) {
    var generator = Generator(seed: seed)
    let constraints = cancellations(generator.next(below: 61))
    let needed = constraints.filter { _ in generator.next(below: 8) == 0 }
    guard !needed.isEmpty else { return }
    var reducer = Reducer(failing: constraints)
    while let candidate = reducer.nextCandidate() {
      #expect(candidate.count < reducer.best.count)
      if needed.allSatisfy(candidate.contains) { reducer.failedAgain(with: candidate) }
    }
    #expect(reducer.best == needed)
  }

  @Test func oneConstraintAmongManyTakesFewAttempts() {
    let constraints = cancellations(50_000)
    var reducer = Reducer(failing: constraints)
    var attempts = 0
    while let candidate = reducer.nextCandidate() {
      attempts += 1
      if candidate.contains(constraints[31_415]) { reducer.failedAgain(with: candidate) }
    }
    #expect(reducer.best == [constraints[31_415]])
    #expect(attempts <= 40)
  }

  @Test(arguments: [1, 3, 4, 77, 61_803, 99_999]) func aValueMovesToTheFirstThatFails(least: Int) {
    let choosing = { [Constraint(at: Moment(agent: .root), .answer(.value, $0))] }
    var reducer = Reducer(failing: choosing(99_999))
    var attempts = 0
    while let candidate = reducer.nextCandidate() {
      attempts += 1
      guard case .answer(_, let value) = candidate[0].effect, value >= least else { continue }
      reducer.failedAgain(with: candidate)
    }
    #expect(reducer.best == choosing(least))
    #expect(attempts <= 200)
  }
}
