// An optimized build has fewer hops, and so other schedules.
#if DEBUG
  import BugCorpus
  import Foundation
  import Stillwater
  import StillwaterRuntime
  import StillwaterSearch
  import TestSupport
  import Testing

  /// Users keep tokens in their tests. Each line in `Recorded` is a token that a release made, and
  /// the run that it gave there. Never change a line, or a program that one names.
  @Suite struct PinnedTokenTests {
    #if INTERPOSED
      private static let mode = "interposed"
    #else
      private static let mode = "portable"
    #endif
    private static let folder = URL(filePath: #filePath).deletingLastPathComponent()
      .appending(path: "Recorded")

    /// Version 2 also depends on Foundation's own steps, and on a `Mutex` being seen.
    @Test(arguments: isSwift63OrLater && !isSanitizerOn ? [1, 2] : [1])
    func everyTokenGivesItsRecordedRun(version: Int) async throws {
      let file = Self.folder.appending(path: "v\(version)-\(Self.mode).tsv")
      let pins = try String(contentsOf: file, encoding: .utf8).split(separator: "\n")
      let programs = Dictionary(uniqueKeysWithValues: PinnedProgram.all.map { ($0.name, $0) })
      #expect(pins.count >= 200)
      for pin in pins {
        let fields = pin.components(separatedBy: "\t")
        let program = try #require(programs[fields[0]], "no program is named \(fields[0])")
        // The thread sanitizer wraps a work item in a plain block, which loses its flags.
        if isThreadSanitizerOn && program.name.contains("work item") { continue }
        #expect(await program.outcome(replaying: fields[1]) == fields[2], "\(pin)")
      }
    }

    /// What later versions added asks nothing of a run that forces no choice.
    @Test func firstInFirstOutIsAsInVersionOne() async {
      for program in PinnedProgram.all where !Program.insideSteps.contains(where: program.isOf) {
        // Version 1 let its timer source go before a block that was set earlier for the same time.
        if Timeline.controlsDispatch && program.name == "mixture 17" { continue }
        let released = await program.outcome(replaying: "1-fifo-9583")
        let current = await program.outcome(replaying: Token(choices: []).description)
        // Later versions have more steps and decisions, but the same log.
        #expect(
          current.drop { $0 != "[" } == released.drop { $0 != "[" },
          "\(program.name)")
      }
    }

    /// `STILLWATER_RECORD_PINS=2 swift test --filter recordsANewVersion` pins token version 2.
    @Test(.enabled(if: ProcessInfo.processInfo.environment["STILLWATER_RECORD_PINS"] != nil))
    func recordsANewVersion() async throws {
      let version = try #require(ProcessInfo.processInfo.environment["STILLWATER_RECORD_PINS"])
      var lines = ""
      for program in PinnedProgram.all {
        for token in await program.tokensWithSeveralChoices() {
          try #require(token.hasPrefix("\(version)-"))
          lines += "\(program.name)\t\(token)\t\(await program.outcome(replaying: token))\n"
        }
      }
      let file = Self.folder.appending(path: "v\(version)-\(Self.mode).tsv")
      try Data(lines.utf8).write(to: file, options: .withoutOverwriting)
    }
  }

  extension PinnedProgram {
    fileprivate func isOf(_ program: Program) -> Bool { name.hasSuffix(": \(program.name)") }

    /// How the run ended, its steps, its decisions with their hash, and what it logged until then.
    fileprivate func outcome(replaying token: String) async -> String {
      let log = Log<String>(while: { Timeline.current?.isWindingDown != true })
      let outcome = await Explorer(.replay(token)).run(leftovers: leftovers) {
        try await body($0, log)
      }
      guard let run = outcome.lastRun else { return "\(outcome)" }
      let ending = outcome.failure?.kind.description ?? "passed"
      let hash = String(run.fingerprint, radix: 16)
      return "\(ending) \(run.stepCount) \(run.decisionCount) \(hash) [\(log.text)]"
    }

    fileprivate func tokensWithSeveralChoices() async -> [String] {
      var tokens: [String] = []
      for seed in 0..<12 where tokens.count < 2 {
        // A search cancels nothing in its first run, so take a later one.
        let explorer = Explorer(seed % 2 == 0 ? .random : .pos, runs: 2 + seed % 3, seed: seed)
        let outcome = await explorer.run(leftovers: leftovers) { try await body($0, Log()) }
        guard let token = outcome.lastRun?.token, token.choices.count >= 3 else { continue }
        if !tokens.contains(token.description) { tokens.append(token.description) }
      }
      return tokens
    }
  }
#endif
