import Foundation
import Stillwater
import Synchronization
import TestSupport
import Testing

private actor Tally {
  private(set) var count = 0

  func add() { count += 1 }
  func addLater() { Task.detached { await self.add() } }
}

@Suite struct OperationsTests {
  @Test(.enabled(if: isDebugBuild)) func theReportBeginsWithTheCallsAndSaysWhyNoOrderFits()
    async throws
  {
    let makeWallet = { Wallet(isBroken: true) }
    let outcome = await Explorer().runOperations(on: makeWallet) { operations in
      operations.add("withdraw", 1...2) { try await $0.withdraw($1) }
    }
    let failure = try #require(outcome.failure)
    let lines = failure.description.split(separator: "\n")
    #expect(lines[0].hasSuffix("No order of these calls, one at a time, gives these results."))
    #expect(
      lines[1].split(separator: " ") == ["who", "call", "result", "when"] && failure.callCount == 2)
    #expect(
      failure.text.contains(/withdraw\(\d\), withdraw\(\d\): .*throws Overdrawn/), "\(failure)")
    #expect(
      failure.text.contains("Wallet.withdraw")
        && failure.text.contains("exploreOperations(.replay("))
    #expect(failure.html.contains("<pre>  who"))
  }

  @Test func aSubjectThatLeavesWorkRunningIsAMisuse() async {
    let outcome = await Explorer().runOperations(on: Tally.init) { operations in
      operations.add("add") { await $0.addLater() }
      operations.add("count") { await $0.count }
    }
    #expect(outcome.failure?.kind == .misuse, "\(outcome)")
    #expect(
      outcome.failure?.text.contains(
        "Run 1: add(): returned, count(): 0 Run 2: add(): returned, count(): 1") == true,
      "\(outcome)")
  }

  @Test func soIsOneWithRandomResults() async {
    let outcome = await Explorer().runOperations(on: Tally.init) {
      $0.add("draw") { _ in Int.random(in: 0...1_000_000) }
    }
    #expect(
      outcome.failure?.kind == .misuse
        && outcome.failure?.text.contains("not deterministic") == true, "\(outcome)")
  }

  @Test func soAreArgumentsThatGiveNoScenario() async {
    let outcomes = [
      await Explorer().runOperations(on: Tally.init) { _ in },
      await Explorer().runOperations(on: Tally.init) { $0.add("none", [Int]()) { _, _ in } },
      await Explorer(.fifo).runOperations(on: Tally.init) { $0.add("add") { await $0.add() } },
    ]
    #expect(outcomes.allSatisfy { $0.failure?.kind == .misuse })
  }

  @Test func aLeakFailsAsEver() async {
    let outcome = await Explorer().runOperations(on: Tally.init) { operations in
      operations.add("start") { _ in
        _ = Task { try await Simulation.current.clock.sleep(for: .seconds(9_999)) }
      }
    }
    #expect(outcome.failure?.kind == .leak && outcome.failure?.callCount == 1, "\(outcome)")
  }

  #if INTERPOSED
    @Test(.enabled(if: isDebugBuild)) func soDoesADataRaceWithItsCalls() async {
      final class Plain { var count = 0 }
      let makePlain = { Plain() }
      let outcome = await Explorer().runOperations(on: makePlain) { operations in
        operations.add("add", 0...Int.max - 1) { $0.count += $1 % 2 }
      }
      #expect(outcome.failure?.kind == .dataRace && outcome.failure?.callCount == 2, "\(outcome)")
    }
  #endif
}

@Suite struct OperationHistoryTests {
  private enum Command {
    case put(Int)
    case get
  }

  private func failure(of calls: @escaping (OperationHistory<Command, Int?>) async throws -> Void)
    async -> Simulation.Failure?
  {
    await TestSupport.failure { _ in
      let history = OperationHistory<Command, Int?>()
      try await calls(history)
      history.expectLinearizable(from: 0) { state, command in
        guard case .put(let value) = command else { return state }
        state = value
        return nil
      }
    }
  }

  @Test(arguments: [
    ([0, 0], true), ([0, 1], true), ([1, 1], true), ([1, 0], false), ([0, 2], false),
  ])
  func aCallThatThrewMayHaveTakenEffectAtAnyLaterTime(reads: [Int], isRight: Bool) async {
    let failure = await failure { history in
      _ = try? await history.record(.put(1)) { throw Bug() }
      for value in reads { await history.record(.get) { value } }
    }
    #expect(failure?.kind == (isRight ? nil : .assertion))
    #expect(isRight || failure?.text.contains("put(1) unknown: threw Bug") == true)
  }

  @Test func aHistoryThatIsTooLargeSaysSo() async {
    let failure = await TestSupport.failure(limits: .init(watchdog: generous)) { _ in
      let history = OperationHistory<Int, Int>()
      for bit in 0..<40 { _ = try? await history.record(1 << bit) { throw Bug() } }
      await history.record(0) { -1 }
      history.expectLinearizable(from: 0) { sum, term in
        sum += term
        return sum
      }
    }
    #expect(
      failure?.kind == .misuse && failure?.text.contains("too large to check: 41 calls") == true)
  }
}
