import StillwaterKernel
import StillwaterSearch
import Testing

@Suite struct LaneTests {
  @Test func aSerialLaneOffersOnlyItsHead() {
    let bench = Bench()
    let queue = bench.lane(.serialQueue)
    for name in ["a", "b", "c"] { bench.post(name, on: queue) }
    #expect(bench.ready == ["a"])
    #expect(bench.drain() == ["a", "b", "c"])
  }

  @Test func aBarrierWaitsForEarlierBlocksAndHoldsBackLaterOnes() {
    let bench = Bench(picks: [1])
    let queue = bench.lane(.concurrentQueue)
    for name in ["a", "b", "!", "c"] {
      bench.post(name, on: queue, access: name == "!" ? .exclusive : .shared)
    }
    #expect(bench.ready == ["a", "b"])
    #expect(bench.drain() == ["b", "a", "!", "c"])
  }

  @Test(arguments: [([], "low high middle"), ([1], "high middle low")])
  func aHigherPriorityMayOvertakeAJobThatHasNotBegun(picks: [Int], order: String) {
    let bench = Bench(picks: picks)
    let actor = bench.lane(.actor)
    bench.post("low", on: actor, priority: 1)
    bench.post("middle", on: actor, priority: 2)
    bench.post("high", on: actor, priority: 3)
    #expect(bench.drain().joined(separator: " ") == order)
  }

  @Test(arguments: [([], "ab"), ([1], "ba")])
  func twoHopsToOneActorArriveInEitherOrder(picks: [Int], order: String) {
    let bench = Bench(picks: picks)
    let actor = bench.lane(.actor)
    for name in ["a", "b"] {
      bench.scheduler.approach(
        bench.scheduler.spawn(Named(name)), to: .begin(on: actor), leaving: nil)
    }
    #expect(bench.drain().joined() == order)
  }

  @Test func aSuspendedLaneKeepsBackABlockThatItHadAdmitted() {
    let bench = Bench()
    let queue = bench.lane(.serialQueue)
    bench.post("a", on: queue)
    queue.setSuspended(true)
    #expect(bench.drain() == [])
    queue.setSuspended(false)
    #expect(bench.drain() == ["a"])
  }

  /// Random trees of queues, and blocks that stop half way, under random schedules.
  @Test(arguments: 0..<UInt64(200)) func lanesExcludeKeepOrderAndLoseNothing(seed: UInt64) {
    var random = Generator(seed: seed)
    let bench = Bench(Sampler(RandomWalk(), seed: seed))
    var lanes: [Lane] = []
    for _ in 0..<4 {
      let lane = bench.lane(Bool.random(using: &random) ? .serialQueue : .concurrentQueue)
      if Bool.random(using: &random) { lane.retarget(to: lanes.randomElement(using: &random)) }
      lanes.append(lane)
    }
    let blocks = (0..<20).map { index in
      let lane = lanes[random.next(below: lanes.count)]
      let isBarrier = random.next(below: 4) == 0
      let agent = bench.post("\(index)", on: lane, access: isBarrier ? .exclusive : .shared)
      return (agent: agent, lane: lane, isAlone: isBarrier || lane.kind.isSerial)
    }

    var begun: Set<Int> = []
    while let agent = bench.scheduler.next() {
      let index = Int(agent.name)!
      let own = blocks[index]
      for (place, other) in blocks.enumerated() where place != index {
        let isOver = other.agent.state == .finished
        if other.lane === own.lane, place < index, own.isAlone || other.isAlone { #expect(isOver) }
        let sharesSerialLane = own.lane.chain.contains { lane in
          lane.kind.isSerial && other.lane.chain.contains { $0 === lane }
        }
        if sharesSerialLane { #expect(isOver || !begun.contains(place)) }
      }
      begun.insert(index)
      if Bool.random(using: &random) {
        _ = bench.scheduler.yield()
      } else {
        bench.scheduler.endStep(isLast: true)
      }
    }
    #expect(blocks.allSatisfy { $0.agent.state == .finished })
    #expect(bench.events.isEmpty)
  }
}
