import Foundation
import Stillwater
import TestSupport
import Testing

@Suite struct ExplorerTests {
  /// The later choices of one job must not have the names of the next job's.
  @Test(arguments: 0..<6) func aTokenTellsEveryChoiceFromTheOthers(wanted: Int) async {
    struct Reached: Error {}
    let outcome = await Explorer(.exhaustive()).run { sim in
      var picks: [Bool] = []
      for _ in 0..<2 {
        picks += (0..<3).map { _ in sim.choose(from: [false, true]) }
        await Task.yield()
      }
      if picks == (0..<6).map({ $0 == wanted }) { throw Reached() }
    }
    #expect(outcome.failure?.kind == .threw, "\(outcome)")
  }

  @Test(arguments: [(1, 1), (2, 2), (3, 6), (4, 24)])
  func withABoundItRunsEveryOrderOfIndependentTasksOnce(tasks: Int, orders: Int) async {
    let outcome = await explore(.exhaustive(bound: 99), switching: .atSuspensions) { _ in
      for _ in 0..<tasks { Task {} }
    }
    #expect(outcome.runs == orders)
    #expect(outcome.isExhaustive)
  }

  @Test func runsEveryInterleavingOfTwoSerialQueuesOnce() async {
    let outcome = await explore(.exhaustive(), switching: .atSuspensions) { sim in
      for queue in [sim.queue("a"), sim.queue("b")] {
        for _ in 0..<3 { queue.dispatch {} }
      }
    }
    #expect(outcome.runs == 20)
  }

  @Test func runsEveryCombinationOfChoices() async {
    var seen: [String] = []
    await explore(.exhaustive()) { sim in
      seen.append(sim.choose(from: ["a", "b", "c"]) + sim.choose(from: ["1", "2"]))
    }
    #expect(seen == ["a1", "b1", "c1", "a2", "b2", "c2"])
  }

  @Test(.enabled(if: isPlainDebugBuild)) func saysHowMuchItCovered() async {
    let body: (Simulation) -> Void = { sim in
      for _ in 0..<3 { _ = sim.choose(from: [0, 1]) }
    }
    let bounded = await Explorer(.exhaustive(bound: 1)).run(body)
    #expect(bounded.runs == 4)
    #expect(!bounded.isExhaustive)
    #expect(bounded.description.contains("complete up to a bound of 1 forced choice"))
    #expect(await Explorer(.exhaustive(bound: 3)).run(body).isExhaustive)
    #expect(await Explorer(.exhaustive(), runs: 8).run(body).isExhaustive)
    #expect(await Explorer(.exhaustive(), runs: 7).run(body).description.contains("ran out"))
    #expect(await Explorer(runs: 9).run(body).description.contains("sampled"))
  }

  @Test func aSearchOfABodyThatChangesIsNotExhaustive() async {
    var runCount = 0
    let outcome = await Explorer(.exhaustive()).run { sim in
      runCount += 1
      _ = sim.choose(from: runCount == 1 ? [0, 1, 2] : [0, 1])
    }
    #expect(!outcome.isExhaustive)
    #expect(outcome.description.contains("the same schedule gave different runs"))
  }

  @Test func timersWithEqualDeadlinesFireInAnyOrder() async {
    var orders: Set<String> = []
    await explore(.exhaustive()) { sim in
      let log = Log<String>()
      sim.queue("a").dispatch(after: .seconds(1)) { log.add("a") }
      Task {
        try await sim.clock.sleep(for: .seconds(1))
        log.add("b")
      }
      sim.queue("c").dispatch(after: .seconds(2)) { log.add("c") }
      await sim.advance(by: .seconds(2))
      orders.insert(log.text)
    }
    #expect(orders == ["abc", "bac"])
  }

  @Test func cancellationIsSpreadOverTheWholeRun() async {
    var stops: Set<Int> = []
    await explore(runs: 400) { sim in
      let task = Task {
        var count = 0
        while count < 30 && !Task.isCancelled {
          count += 1
          await Task.yield()
        }
        return count
      }
      sim.cancelAnywhere(task)
      stops.insert(await task.value)
    }
    #expect(stops == Set(0...30))
  }

  @Test func simulateNeverCancels() async {
    await simulate { sim in
      let task = Task { try await sim.clock.sleep(for: .seconds(1)) }
      sim.cancelAnywhere(task)
      try await task.value
      #expect(sim.elapsed == .seconds(1))
    }
  }

  @Test func theSameSeedGivesTheSameSearch() async {
    func orders(seed: UInt64) async -> [String] {
      var orders: [String] = []
      await explore(runs: 30, seed: seed) { sim in
        let log = Log<String>()
        for name in ["a", "b", "c", "d"] { Task { log.add(name) } }
        await sim.settle()
        orders.append(log.text)
      }
      return orders
    }
    #expect(await orders(seed: 1) == orders(seed: 1))
    #expect(await orders(seed: 1) != orders(seed: 2))
  }

  @Test func aFailureThatDoesNotRepeatHasDiverged() async throws {
    var runCount = 0
    let outcome = await Explorer(runs: 10).run { _ in
      runCount += 1
      if runCount == 3 { throw Bug("third time") }
    }
    let failure = try #require(outcome.failure)
    #expect(failure.kind == .diverged)
    #expect(failure.text.contains("third time"))
    #expect(failure.text.contains("Set or Dictionary, a UUID"))
  }

  @Test func aFailureThatAnEarlierRunLeftBehindSaysSo() async {
    var isSpoilt = false
    let outcome = await Explorer(runs: 10).run { _ in
      if isSpoilt { throw Bug() }
      isSpoilt = true
    }
    #expect(outcome.failure?.kind == .threw)
    #expect(outcome.failure?.text.contains("passed on run 1") == true)
  }

  @Test func immediateTasksReachAnActorInOrder() async {
    actor Recorder {
      var numbers: [Int] = []
      func add(_ number: Int) { numbers.append(number) }
    }
    await explore(runs: 100) { @MainActor sim in
      let recorder = Recorder()
      for number in 1...3 { Task.immediate { await recorder.add(number) } }
      await sim.settle()
      #expect(await recorder.numbers == [1, 2, 3])
    }
  }

  @Test func whiteSpaceAroundATokenIsIgnored() async throws {
    let token = try #require(await Explorer().run(failOnSecond).failure?.token)
    #expect(await Explorer(.replay(" \n\(token)\t")).run(failOnSecond).failure?.kind == .threw)
  }

  @Test(arguments: ["", "  ", "1-0.1.f", "1-fifo-9583x", "2-fifo-9583", "seed=7", "1-fifo-9583 x"])
  func aBadTokenIsAMisuse(_ token: String) async {
    let outcome = await Explorer(.replay(token)).run { _ in throw Bug() }
    #expect(outcome.failure?.kind == .misuse)
    #expect(outcome.runs == 0)
  }

  @Test func badArgumentsAreAMisuse() async {
    for explorer in [Explorer(runs: 0), Explorer(.pct(depth: 0)), Explorer(.exhaustive(bound: -1))]
    {
      #expect(await explorer.run { _ in }.failure?.kind == .misuse)
    }
    #expect(await failure(limits: .init(steps: 0)) { _ in }?.kind == .misuse)
    #expect(await Explorer(.pct(depth: .max), runs: 5).run(failOnSecond).failure?.kind != .misuse)
  }

  @Test func aSearchStopsWhenItsTaskIsCancelled() async {
    let (started, start) = AsyncStream<Void>.makeStream(bufferingPolicy: .bufferingNewest(1))
    let search = Task { await Explorer(runs: .max).run { _ in start.yield() } }
    for await _ in started { break }
    search.cancel()
    #expect(await search.value.description.contains("cancelled"))
  }

  @Test func aLongSearchLetsRealMainActorWorkThrough() async {
    let (started, start) = AsyncStream<Void>.makeStream(bufferingPolicy: .bufferingNewest(1))
    let search = Task { await Explorer(runs: .max).run { @MainActor _ in start.yield() } }
    for await _ in started { break }
    await MainActor.run { search.cancel() }
    #expect(await search.value.failure == nil)
  }

  private func failOnSecond(_ sim: Simulation) throws {
    if sim.choose(from: [false, true]) { throw Bug() }
  }
}
