import Stillwater
import TestSupport
import Testing

/// Each program has a bug that needs forced choices, and another that needs none. A search that
/// found the first must not reduce its way to the second.
@Suite struct ReductionTests {
  @Test func aThrownErrorStaysTheSameError() async throws {
    let report = try await reportOfTheRareBug { isRare in throw Bug(isRare ? "rare" : "common") }
    #expect(report.contains("rare"))
  }

  @Test func aDeadlockStaysTheSameDeadlock() async throws {
    let report = try await reportOfTheRareBug { isRare in
      let (stream, continuation) = AsyncStream<Void>.makeStream()
      if isRare {
        await Task { for await _ in stream {} }.value
      } else {
        await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
      }
      continuation.finish()
    }
    #expect(report.contains("task 1 is suspended"))
  }

  @Test func numbersInAnErrorDoNotStopTheReduction() async throws {
    let outcome = await Explorer(.random).run { sim in
      let sum = (0..<8).map { _ in sim.choose(from: [0, 1]) }.reduce(0, +)
      if sum > 0 { throw Bug("the sum is \(sum)") }
    }
    #expect(try #require(outcome.failure).text.contains("the sum is 1"))
  }

  @Test(arguments: ["before", "after", "beside"], [300, 10_000])
  func unrelatedWorkLeavesTheTokenShort(noise: String, steps: Int) async throws {
    let outcome = await Explorer(runs: 1_000).run { _ in
      if noise == "before" { await chatter(steps) }
      let beside = Task { if noise == "beside" { await chatter(steps) } }
      let isLost = await losesAnUpdate()
      if noise == "after" { await chatter(steps) }
      await beside.value
      if isLost { throw Bug() }
    }
    let failure = try #require(outcome.failure)
    #expect(failure.token.count < 60, "\(failure.token.prefix(200))")
    #expect(!failure.token.contains("fifo"))
  }

  @Test(.enabled(if: isDebugBuild)) func soDoesARunOfAHundredThousandSteps() async throws {
    // The default budget also ends after ten seconds of processor time, which on a slow machine are only four such runs.
    let outcome = await Explorer(runs: 100).run(limits: .init(watchdog: generous)) { _ in
      await chatter(100_000)
      if await losesAnUpdate() { throw Bug() }
    }
    #expect(try #require(outcome.failure).token.count < 50)
  }

  @Test func aReductionThatSpendsItsBudgetSaysSoAndGivesOneToken() async throws {
    var tokens: Set<String> = []
    let values = Array(0..<100)
    // The limit is on work, so the time that a step may take makes no difference.
    for watchdog in [generous, generous * 2] {
      let outcome = await Explorer(.random).run(limits: .init(watchdog: watchdog)) { sim in
        // Nearly every choice is needed, and no value can move far.
        let sum = (0..<300).map { _ in sim.choose(from: values) }.reduce(0) { $0 + $1 * $1 }
        if (980_000..<981_000).contains(sum) { throw Bug() }
      }
      let failure = try #require(outcome.failure)
      #expect(failure.text.contains("Reducing stopped at its limit of work"))
      tokens.insert(failure.token)
    }
    #expect(tokens.count == 1)
  }

  @Test(arguments: [1, 3, 41, 100]) func aChoiceMovesToItsFirstFailingValue(least: Int) async throws
  {
    let outcome = await Explorer().run { sim in
      if sim.choose(from: Array(0...100)) >= least { throw Bug() }
    }
    #expect(try #require(outcome.failure).text.contains("chose \(least) "))
  }

  @Test(arguments: [30, 3_000]) func holdingOneTaskBackIsOneConstraint(steps: Int) async throws {
    let body: (Simulation) async throws -> Void = { _ in
      let order = Log<String>()
      let late = Task { order.add("late") }
      for _ in 0..<steps { await Task.yield() }
      order.add("body")
      await late.value
      if order.entries.last == "late" { throw Bug() }
    }
    let token = try #require(await Explorer().run(body).failure).token
    #expect(!token.contains("_"), "\(token)")
    #expect(await Explorer(.replay(token)).run(body).runs == 1)
  }

  private func chatter(_ steps: Int) async {
    await withTaskGroup(of: Void.self) { group in
      for _ in 0..<2 { group.addTask { for _ in 0..<steps / 2 { await Task.yield() } } }
    }
  }

  private func losesAnUpdate() async -> Bool {
    actor Counter {
      var value = 0
      func add() { value += 1 }
      func set() { value = 5 }
    }
    let counter = Counter()
    let task = Task { await counter.add() }
    await counter.set()
    await task.value
    return await counter.value == 5
  }

  private func reportOfTheRareBug(_ fail: @escaping (_ isRare: Bool) async throws -> Void)
    async throws -> String
  {
    let outcome = await Explorer(.random).run { sim in
      try await fail(sim.choose(from: Array(0..<1_000)) > 0)
    }
    return try #require(outcome.failure).text
  }
}
