#if INTERPOSED
  import CEventFiles
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  @Suite struct RandomnessTests {
    private func draws(_ explorer: Explorer) async -> [String] {
      var seen: [String] = []
      _ = await explorer.run { _ in
        var system = SystemRandomNumberGenerator()
        seen.append("\(Double.random(in: 0...1)) \(Array(0..<9).shuffled()) \(system.next())")
        seen[seen.count - 1] += " \(arc4random_uniform(1_000_000))"
      }
      return seen
    }

    @Test func numbersComeFromTheSeedAndTheRun() async {
      let first = await draws(Explorer(runs: 20, seed: 1))
      #expect(Set(first).count == 20)
      #expect(await draws(Explorer(runs: 20, seed: 1)) == first)
      #expect(await Set(draws(Explorer(runs: 20, seed: 2))).isDisjoint(with: first))
    }

    @Test func aTokenBringsBackNumbersAndIdentifiers() async throws {
      let body: @Sendable (Simulation) async throws -> Void = { _ in
        async let other = "\(UUID()) \(Int.random(in: 0..<1_000_000))"
        let text = await "\(Set((0..<4).map { _ in UUID() }).map(\.uuidString.first)) \(other)"
        if Int.random(in: 0..<50) == 0 { throw Bug(text) }
      }
      let found = try #require(await Explorer().run(body).failure)
      let again = try #require(await Explorer(.replay(found.token), seed: 5).run(body).failure)
      #expect(found.kind == .threw)
      #expect(again.report.finding.message == found.report.finding.message)
    }

    @Test func identifiersAreWellFormedAndNeverRepeat() async {
      var seen: [UUID] = []
      for _ in 0..<2 { await explore(runs: 50) { _ in seen += [UUID(), UUID()] } }
      #expect(Set(seen).count == 200)
      #expect(seen.allSatisfy { $0.uuid.6 >> 4 == 4 && $0.uuid.8 >> 6 == 2 })
    }

    @Test func realWorkIsReallyRandom() async {
      var seen: Set<UInt64> = []
      for _ in 0..<2 {
        await simulate { sim in seen.insert(try await sim.outside { .random(in: 0 ... .max) }) }
      }
      #expect(seen.count == 2)
    }

    @Test func anotherProcessHasTheSameNumbersAndSetsButNotIdentifiers() async throws {
      let first = try await ChildProcess.swiftTesting("RandomValues")
      let second = try await ChildProcess.swiftTesting("RandomValues")
      let numbers = Set(first.lines(containing: "numbers "))
      #expect(numbers.count == 3, "each test and each case has numbers of its own")
      #expect(numbers == Set(second.lines(containing: "numbers ")))
      #expect(
        Set((first.lines(containing: "uuid ") + second.lines(containing: "uuid "))).count == 6)
    }
  }
#endif
