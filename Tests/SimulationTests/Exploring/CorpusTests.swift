import BugCorpus
import Stillwater
import TestSupport
import Testing

@Suite struct CorpusTests {
  private static let findable = Program.buggy.filter {
    isPlainDebugBuild || !Program.insideSteps.map(\.name).contains($0.name)
  }

  @Test(arguments: findable)
  func findsTheBugAndReplaysIt(_ program: Program) async throws {
    // Reducing a schedule of a hundred tasks takes seconds. The benchmark runs all twenty seeds.
    let seeds: UInt64 = program.isLong ? 1 : 20
    for seed in 0..<seeds {
      let failure = try #require(await program.search(seed: seed).failure, "seed \(seed)")
      #expect(failure.kind == program.kind, "\(failure)")
      #expect(await program.search(.replay(failure.token)).failure?.kind == program.kind)
    }
  }

  @Test func everyTokenReplaysInAFreshProcess() async throws {
    let programs = Self.findable.filter { $0.name != "twostage_100" }
    var lines = ""
    for program in programs {
      lines += "\(program)\t\(try #require(await program.search(seed: 99).failure).token)\n"
    }
    let child = try await ChildProcess.swiftTesting(
      "replaysCorpusTokens", environment: ["TOKENS": lines])
    #expect(child.status == 0, "\(child.output)")
    #expect(child.lines(containing: "replayed ").count == programs.count)
  }

  @Test(arguments: Program.all)
  func neverFlagsTheTwin(_ program: Program) async {
    let runs = program.isLong ? 30 : 300
    let outcome = await program.search(isFixed: true, runs: runs)
    #expect(outcome.failure == nil)
    #expect(outcome.runs == runs)
  }

  @Test(arguments: Explorer.Strategy.everySearch)
  func noStrategyFlagsASpinWait(_ strategy: Explorer.Strategy) async throws {
    let program = try #require(Program.all.first { $0.name == "spin wait" })
    #expect(await program.search(strategy, runs: 100).failure == nil)
  }

  @Test func pilingUpFindsWhatARandomWalkMisses() async throws {
    let program = try #require(Program.all.first { $0.name == "twostage_20" })
    #expect(await program.search(.random, runs: 200).failure == nil)
    #expect(await program.search(.pileUp, runs: 200).failure != nil)
  }

  @Test(.enabled(if: isDebugBuild)) func withNoPointsTwoTasksAreBroughtToTheSameRareCode()
    async throws
  {
    let program = try #require(Program.all.first { $0.name == "last seat in a busy box office" })
    let outcome = await Explorer(runs: 300).run(switching: .atSuspensions) {
      try await program.run($0, false)
    }
    #expect(outcome.failure?.description.contains("meeting") == true, "\(outcome)")
  }

  @Test func theLostUpdateHasAShortReport() async throws {
    let program = try #require(Program.all.first { $0.name == "lost update" })
    for seed in 0..<20 as Range<UInt64> {
      let failure = try #require(await program.search(.random, seed: seed).failure)
      #expect(failure.token.split(separator: "_").count <= 3)
      #expect(failure.description.components(separatedBy: "\n").count <= 25, "\(failure)")
    }
  }
}

extension Program {
  fileprivate var isLong: Bool {
    name.contains(/_(20|100)|busy|health check|last upload|reconnecting/)
  }
}

extension Explorer.Strategy {
  static let everySearch: [Self] = [
    .portfolio, .random, .pct(depth: 1), .pct(depth: 3), .pos, .pileUp, .exhaustive(),
    .exhaustive(bound: 2),
  ]
}
