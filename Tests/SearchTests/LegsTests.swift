import StillwaterSearch
import Testing

@Suite struct LegsTests {
  @Test(arguments: 0..<20 as Range<UInt64>) func everyRunIsInOneLegHoweverTheyAreCutShort(
    seed: UInt64
  ) {
    var generator = Generator(seed: seed)
    let runCount = generator.next(below: 30_000)
    var (legs, made) = (Legs(runCount: runCount), [Int]())
    while let leg = legs.take() {
      let end =
        generator.next(below: 2) == 0
        ? leg.upperBound : leg.lowerBound + 1 + generator.next(below: leg.count)
      made += leg.lowerBound..<end
      if end < leg.upperBound { legs.giveBack(end..<leg.upperBound) }
    }
    #expect(made == Array(0..<runCount))
  }

  @Test func moreRunsLeaveTheEarlierLegsAsTheyWere() {
    var (short, long) = (Legs(runCount: 5_000), Legs(runCount: .max))
    while let leg = short.take(), short.next != nil { #expect(leg == long.take()) }
  }
}
