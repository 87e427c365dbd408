import StillwaterSearch
import Testing

/// The strategies on a pure model: agents that each take a number of steps.
@Suite struct StrategyTests {
  @Test(arguments: [([1, 1], 2), ([2, 2], 6), ([3, 3], 20), ([2, 2, 2], 90), ([5], 1)])
  func exhaustiveRunsEachInterleavingOnce(steps: [Int], count: Int) {
    let orders = interleavings(of: steps, under: Exhaustive(bound: nil))
    #expect(orders.count == count)
    #expect(Set(orders).count == count)
  }

  @Test func aBoundCountsDepartures() {
    let strategy = Exhaustive(bound: 1)
    #expect(interleavings(of: [1, 1, 1], under: strategy).count == 4)
    #expect(strategy.wasCutByBound)
  }

  @Test func exhaustiveShardsShareOnlyTheFirstRun() {
    let shards = (0..<3).map {
      interleavings(
        of: [2, 2, 2], under: Exhaustive(bound: nil, shard: Shard(index: $0, count: 3)))
    }
    #expect(Set(shards.joined()).count == 90)
    #expect(shards.joined().count == 90 + 2)
  }

  @Test func sampledShardsSplitTheRunsAndRepeatNoSchedule() {
    let orders = (0..<3).flatMap { index in
      let shard = Shard(index: index, count: 3)
      let sampler = Sampler(RandomWalk(), seed: 0, shard: shard)
      return interleavings(of: [30, 30, 30], under: sampler, runs: shard.share(of: 100))
    }
    #expect(orders.count == 100)
    #expect(Set(orders).count == 100)
  }

  @Test func pctFindsALongLeadThatARandomWalkMisses() {
    func findsLead(_ picker: any SamplingMethod) -> Bool {
      interleavings(of: [25, 25], under: Sampler(picker, seed: 0), runs: 200)
        .contains { $0.prefix(25).allSatisfy { $0 == 2 } }
    }
    #expect(findsLead(PCT(depth: 1)))
    #expect(!findsLead(RandomWalk()))
  }

  @Test func pctNeedsItsDepth() {
    func findsInterruption(depth: Int) -> Bool {
      interleavings(of: [2, 1], under: Sampler(PCT(depth: depth), seed: 0), runs: 200)
        .dropFirst().contains([1, 2, 1])
    }
    #expect(!findsInterruption(depth: 1))
    #expect(findsInterruption(depth: 2))
  }

  @Test func posPutsALoneStepLateMoreOftenThanARandomWalk() {
    func lateCount(_ picker: any SamplingMethod) -> Int {
      interleavings(of: [15, 1], under: Sampler(picker, seed: 0), runs: 1_000)
        .count { $0.suffix(4).contains(2) }
    }
    #expect(lateCount(RandomWalk()) < 5)
    #expect(lateCount(POS()) > 30)
  }

  @Test func thePortfolioReachesEveryPartOfALongList() {
    let steps = Array(repeating: 1, count: 600)
    let orders = interleavings(
      of: steps, under: Sampler(seed: 0, sharing: nil, feedback: nil), runs: 40)
    #expect(orders.allSatisfy { $0.sorted() == Array(1...600) })
    #expect(Set(orders.map { ($0[0] - 1) / 200 }) == [0, 1, 2])
  }

  @Test func theGeneratorIsSplitMix64() {
    var generator = Generator(seed: 0)
    #expect(generator.next() == 0xe220_a839_7b1d_cdaf)
  }

  private func interleavings(of steps: [Int], under strategy: any SearchStrategy, runs: Int = .max)
    -> [[Int]]
  {
    var orders: [[Int]] = []
    while orders.count < runs, strategy.beginRun() {
      let order = Interleaving(of: steps, under: strategy).order
      strategy.endRun()
      orders.append(order)
    }
    return orders
  }
}
