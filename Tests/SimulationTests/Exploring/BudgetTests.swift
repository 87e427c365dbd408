import Stillwater
import TestSupport
import Testing

@Suite struct BudgetTests {
  private actor Counter {
    private var count = 0
    func add() { count += 1 }
  }

  private func race(tasks: Int, calls: Int, onOneActor: Bool = true) async {
    let shared = Counter()
    await withTaskGroup { group in
      for _ in 0..<tasks {
        let counter = onOneActor ? shared : Counter()
        group.addTask {
          for _ in 0..<calls {
            await counter.add()
            await Task.yield()
          }
        }
      }
    }
  }

  @Test func aTestWithNoChoiceRunsOnce() async {
    let body: (Simulation) async throws -> Void = { try await $0.clock.sleep(for: .seconds(1)) }
    let outcome = await Explorer().run(body)
    #expect(outcome.runs == 1 && outcome.orderings == 1 && outcome.isExhaustive)
    #expect(await Explorer(for: .seconds(600)).run(body).runs == 1)
    #expect(await Explorer(runs: 7).run(body).runs == 7)
  }

  @Test func aSmallTestStopsWhenItsOrderingsHaveDriedUp() async {
    let outcome = await Explorer().run { _ in await race(tasks: 2, calls: 1) }
    // Where sharing cannot be seen, every order of steps counts as another.
    #expect((2..<(seesAllSharing ? 1_000 : 10_000)).contains(outcome.runs))
    #expect(outcome.description.contains("until they showed nothing new") && !outcome.isExhaustive)
  }

  @Test func oneWithManyOrderingsGoesOnAndRepeatsExactly() async {
    let search = { await Explorer().run { _ in await race(tasks: 4, calls: 3) } }
    let (outcome, again) = (await search(), await search())
    #expect(outcome.runs > 1_500 && outcome.orderings > 500)
    #expect(again.runs == outcome.runs && again.orderings == outcome.orderings)
  }

  @Test(.enabled(if: seesAllSharing), arguments: [(true, 6), (false, 1)])
  func onlyOrdersOfWhatIsSharedCount(onOneActor: Bool, orderings: Int) async {
    for strategy in [Explorer.Strategy.portfolio, .exhaustive()] {
      let outcome = await Explorer(strategy).run { _ in
        await race(tasks: 3, calls: 1, onOneActor: onOneActor)
      }
      #expect(outcome.orderings == orderings)
    }
  }

  @Test func waitingForAProcessorDoesNotSpendTheBudget() async throws {
    let child = try await ChildProcess.swiftTesting("searchesOnABusyMachine")
    #expect(child.lines(containing: "OnABusyMachine() passed").count == 1, "\(child.output)")
  }

  @Test func aSearchForATimeEnds() async {
    let outcome = await Explorer(for: .milliseconds(50)).run { _ in await race(tasks: 2, calls: 1) }
    #expect(outcome.runs >= 1 && outcome.description.contains("were sampled, so"))
    #expect(await Explorer(for: .zero).run { _ in }.failure?.kind == .misuse)
  }

  @Test(arguments: [("0.2s", true), ("10", false), ("-1m", false), ("1 fortnight", false)])
  func theEnvironmentMayGiveTheTime(text: String, isValid: Bool) async throws {
    let child = try await ChildProcess.swiftTesting(
      "printsItsCoverage", environment: ["STILLWATER_TIME": text])
    #expect(
      child.output.contains("STILLWATER_TIME must be") == !isValid && (child.status == 0) == isValid
    )
  }

  @Test func aLongSearchShowsItsProgressInALog() async throws {
    let child = try await ChildProcess.swiftTesting("searchesForSixSeconds")
    #expect(
      child.status == 0 && child.lines(containing: "runs, 5 s of 6s").count == 1, "\(child.output)")
  }
}
