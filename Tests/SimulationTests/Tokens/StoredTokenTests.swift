import BugCorpus
import Foundation
import Stillwater
import TestSupport
import Testing

/// Users keep tokens in their tests. Each line in `StoredTokens` is a program of the corpus, and a token
/// with which a release failed it. Never change a line, or a program that one names.
@Suite struct StoredTokenTests {
  #if INTERPOSED
    private static let mode = "interposed"
  #else
    private static let mode = "portable"
  #endif

  @Test(.enabled(if: isPlainDebugBuild), arguments: [1, 2])
  func everyTokenStillGivesItsFailure(version: Int) async throws {
    let file = URL(filePath: #filePath).appending(
      path: "../../StoredTokens/v\(version)-\(Self.mode).tsv")
    let lines = try String(contentsOf: file.standardized, encoding: .utf8).split(separator: "\n")
    #expect(lines.count >= 100)
    for line in lines {
      let fields = line.components(separatedBy: "\t")
      let program = try #require((Program.all + conditionPrograms).first { $0.name == fields[0] })
      let replay = await program.search(.replay(fields[1]))
      #expect(replay.failure?.kind == program.kind, "\(line): \(replay)")
      // A portable token may name a step in which the whole main actor ran, and then needs the search nearby.
      #expect(
        replay.runs == 1 || (Self.mode == "portable" && program.name == "stale response"), "\(line)"
      )
      let fresh = try #require(replay.failure?.token)
      #expect(fresh.hasPrefix("3-") || fresh == fields[1])
      #expect(await program.search(.replay(fresh)).failure?.kind == program.kind, "\(line)")
    }
  }
}
