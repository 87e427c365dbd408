import StillwaterSearch
import Testing

@Suite struct ReplayTests {
  @Test(arguments: 0..<100 as Range<UInt64>)
  func theTokenOfAnyRunGivesThatRun(seed: UInt64) throws {
    var generator = Generator(seed: seed)
    let steps = (0...generator.next(below: 14)).map { _ in 1 + generator.next(below: 6) }
    let sampler = Sampler(seed: seed, sharing: nil, feedback: nil)
    for _ in 0..<12 where sampler.beginRun() {
      let found = Interleaving(of: steps, under: sampler)
      sampler.endRun()
      let token = try Token(decoding: Token(.constraints(found.constraints)).description)
      guard case .constraints(let constraints) = token.schedule else { throw CancellationError() }
      #expect(Interleaving(of: steps, under: Replay(constraints)).order == found.order)
    }
  }

  @Test(arguments: [2, 50, 20_000]) func holdingOneAgentBackIsOneConstraint(steps: Int) {
    let found = Interleaving(of: [1, steps], under: Starving(1))
    #expect(found.constraints.count == 1)
    #expect(Interleaving(of: [1, steps], under: Replay(found.constraints)).order.last == 1)
  }

  @Test func holdingSeveralBackDoesNotGrowWithTheSteps() {
    let counts = [20, 2_000].map {
      Interleaving(of: [1, 1, 1, $0], under: Starving(3)).constraints.count
    }
    #expect(counts[0] == counts[1])
  }

  @Test func aHoldWhoseEndNeverComesGivesWay() {
    let hold = Constraint(
      at: Moment(agent: .root.followed(by: 1)), .held(until: Moment(agent: .root), passes: 5))
    let order = Interleaving(of: [1, 5_000], under: Replay([hold])).order
    #expect(order.firstIndex(of: 1) == 1_005)
  }

  @Test func aConstraintThatDoesNotFitHasNoEffect() {
    let replay = Replay([Constraint(at: Moment(agent: StableID("gone")), .overtaken(by: .root))])
    #expect(Interleaving(of: [2, 2], under: replay).order == [1, 2, 1, 2])
    #expect(replay.used.isEmpty)
  }
}
