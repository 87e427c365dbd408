import BugCorpus
import Foundation
import Stillwater
import Testing

/// Replays tokens that another process made. Each line of `TOKENS` is a program, a tab and a token.
@Test func replaysCorpusTokens() async throws {
  for line in ProcessInfo.processInfo.environment["TOKENS"]?.split(separator: "\n") ?? [] {
    let fields = line.components(separatedBy: "\t")
    let program = try #require(Program.all.first { $0.name == fields[0] })
    #expect(await program.search(.replay(fields[1])).failure?.kind == program.kind, "\(line)")
    print("replayed", program)
  }
}

@Test(.serialized, arguments: ["one", "two"]) func failsInEachCase(name: String) async {
  await explore { sim in #expect(sim.choose(from: [true, false]), "Case \(name)") }
}
