#if INTERPOSED
  import StillwaterSearch
  import StillwaterWorkers
  import Testing

  @Suite struct FindingsTests {
    @Test(arguments: 0..<50 as Range<UInt64>) func theEarliestLegDecidesInWhateverOrderTheyEnd(
      seed: UInt64
    ) {
      var generator = Generator(seed: seed)
      var open = (0..<8).map { (run: $0 * 250, fails: generator.next(below: 3) == 0) }
      let earliest = open.first(where: \.fails)?.run
      var (findings, settled) = (Findings(), [Int]())
      while !open.isEmpty {
        let leg = open.remove(at: generator.next(below: open.count))
        if leg.fails { _ = findings.decide(at: leg.run) { settled.append(leg.run) } }
        findings.takeSettlement(lowestOpenRun: open.first?.run ?? .max)?()
      }
      #expect(settled == [earliest].compactMap(\.self))
    }
  }
#endif
