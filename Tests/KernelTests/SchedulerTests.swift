import StillwaterKernel
import StillwaterSearch
import Testing

@Suite struct SchedulerTests {
  @Test(arguments: [([], "abc"), ([2], "cab"), ([1, 1], "bca")])
  func picksArePositionsInTheReadyList(picks: [Int], order: String) {
    let bench = Bench(picks: picks)
    for name in ["a", "b", "c"] { bench.post(name) }
    #expect(bench.drain().joined() == order)
  }

  @Test func aLoneAgentIsNoDecision() {
    let bench = Bench()
    bench.post("a")
    #expect(bench.drain() == ["a"])
    #expect(bench.scheduler.picker.decisionCount == 0)
  }

  @Test func anAgentGoesThroughItsStates() {
    let bench = Bench()
    let list = WaitList(named: .text("a semaphore"), in: bench.scheduler)
    let agent = bench.scheduler.spawn(Named("a"))
    var states = [agent.state]
    let transitions: [() -> Void] = [
      { bench.scheduler.post(agent) },
      { _ = bench.scheduler.next() },
      { _ = bench.scheduler.block(in: list, until: VirtualClock.never) },
      { bench.scheduler.wake(agent) },
      { _ = bench.scheduler.next() },
      { bench.scheduler.endStep(isLast: true) },
    ]
    for transition in transitions {
      transition()
      states.append(agent.state)
    }
    #expect(states == [.suspended, .ready, .running, .blocked, .ready, .running, .finished])
    #expect(agent.work == nil && list.first == nil && bench.events.isEmpty)
  }

  @Test func anImpossibleTransitionStopsTheRunAndSaysWhich() {
    let bench = Bench()
    bench.scheduler.post(bench.post("a"))
    #expect(bench.brokenInvariants == ["a ready agent became ready"])
    #expect(bench.scheduler.next() == nil)
  }

  @Test func wakingAnAgentThatIsNotBlockedIsCaught() {
    let bench = Bench()
    bench.scheduler.wake(bench.post("a"))
    #expect(bench.brokenInvariants == ["a ready agent was woken"])
  }

  @Test(arguments: [false, true]) func aWaitEndsOnceByAWakeOrItsDeadline(isWoken: Bool) {
    let bench = Bench()
    let agent = bench.post("a")
    _ = bench.scheduler.next()
    _ = bench.scheduler.block(in: WaitList(named: .text("a group"), in: bench.scheduler), until: 5)
    if isWoken { bench.scheduler.wake(agent) }
    #expect(bench.drain() == ["a"])
    #expect(agent.hasTimedOut == !isWoken)
    #expect(bench.scheduler.clock.now == (isWoken ? 0 : 5))
  }

  @Test func anAgentThatKeepsYieldingLetsAnotherGo() {
    let bench = Bench()
    let spinner = bench.post("spinner")
    bench.post("other")
    var yields = 0
    while bench.scheduler.next() === spinner {
      _ = bench.scheduler.yield()
      yields += 1
    }
    #expect(yields == Scheduler.yieldStreak)
  }

  @Test(arguments: [(0, "b c"), (1, "b c a"), (2, "c b a")])
  func aPointLetsAnyReadyAgentGoFirst(pick: Int, order: String) throws {
    let bench = Bench(picks: [0, pick])
    for name in ["a", "b", "c"] { bench.post(name) }
    let agent = try #require(bench.scheduler.next())
    let point = Point(.lock, site: .root, code: .root, occurrence: 1)
    if bench.scheduler.picker.pickRival(at: point, of: agent, using: nil) {
      #expect(bench.scheduler.interrupt(at: point, using: nil, staysFirst: false) === agent)
    } else {
      bench.scheduler.endStep(isLast: true)
    }
    #expect(bench.drain().joined(separator: " ") == order)
  }

  @Test func anAgentsNameDoesNotDependOnTheSchedule() {
    let names = [0, 1].map { pick in
      let bench = Bench(picks: [pick])
      for name in ["a", "b"] { bench.post(name) }
      var children: [String: StableID] = [:]
      while let parent = bench.scheduler.next() {
        children[parent.name] = bench.scheduler.spawn(Named("child")).id
        bench.scheduler.endStep(isLast: true)
      }
      return children
    }
    #expect(names[0] == names[1] && names[0]["a"] != names[0]["b"])
  }

  @Test func theStepLimitNamesWhoWasNext() {
    let bench = Bench(stepLimit: 1)
    for name in ["a", "b"] { bench.post(name) }
    #expect(bench.drain() == ["a"])
    guard case .outOfSteps(let next) = bench.events.first else {
      Issue.record("The run did not stop.")
      return
    }
    #expect(next.name == "b")
  }

  @Test func aDelayedBlockThatIsNoLongerWantedDoesNotMoveTheClock() {
    let bench = Bench()
    let (early, late) = (Named("early"), Named("late"))
    bench.scheduler.postBlock(bench.scheduler.spawn(late), to: .begin(), at: 9)
    bench.scheduler.postBlock(bench.scheduler.spawn(early), to: .begin(), at: 4)
    late.isWanted = false
    #expect(bench.drain() == ["early"])
    #expect(bench.scheduler.clock.now == 4)
  }

  @Test func theBlocksOfASerialQueueShareANumber() {
    let bench = Bench()
    let queue = bench.lane(.serialQueue)
    let blocks = ["a", "b"].map { bench.scheduler.spawn(Named($0)) }
    for block in blocks { bench.scheduler.postBlock(block, to: .begin(on: queue)) }
    #expect(blocks.map(\.number) == [1, 1])
  }

  @Test(arguments: [false, true]) func nobodyEntersASuspendedActor(isSuspended: Bool) {
    let bench = Bench()
    let (actor, task) = (bench.lane(.actor), bench.scheduler.spawn(Named("task")))
    actor.setSuspended(isSuspended)
    bench.scheduler.approach(task, to: .begin(on: actor), leaving: nil)
    #expect(bench.drain() == (isSuspended ? [] : ["task"]))
    actor.setSuspended(false)
    #expect(bench.drain() == (isSuspended ? ["task"] : []))
  }

  @Test(arguments: [false, true]) func queuesTakenInOppositeOrdersAreACycle(isOpposite: Bool) {
    let bench = Bench()
    let (left, right) = (bench.lane(.serialQueue), bench.lane(.serialQueue))
    bench.post("a", on: left)
    bench.post("b", on: right)
    _ = bench.scheduler.next()
    #expect(bench.scheduler.enter(right, access: .shared)?.name == "a")
    _ = bench.scheduler.next()
    _ = bench.scheduler.enter(isOpposite ? left : bench.lane(.serialQueue), access: .shared)
    let cycles = bench.events.compactMap {
      if case .cycle(let agents) = $0 { agents.map(\.name) } else { nil }
    }
    #expect(cycles == (isOpposite ? [["b", "a"]] : []))
  }
}
