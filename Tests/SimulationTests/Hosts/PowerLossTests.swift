#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  @Suite(.ownProcess) final class PowerLossTests: Sendable {
    let folder: Folder

    init() throws { folder = try Folder() }
    deinit { folder.remove() }

    /// All that a host can find after it has done `work` and crashed.
    private func outcomes(
      after crash: Simulation.Host.Crash = .powerLoss,
      of work: @escaping @Sendable (Folder) throws -> Void,
      reading read: @escaping @Sendable (Folder) -> String = { $0.text("old") }
    ) async -> Set<String> {
      let seen = Log<String>()
      await explore(.exhaustive()) { sim async throws in
        let host = sim.host("a")
        try await host.run { try work(folder) }
        host.crash(crash)
        host.restart()
        seen.add(try await host.run { read(folder) })
        #expect(folder.text("old") == "real old")
      }
      #expect(folder.text("old") == "real old")
      return Set(seen.entries)
    }

    @Test func aKillKeepsWhatWasWrittenButNotAStreamsBuffer() async {
      let seen = await outcomes(after: .kill) { folder in
        let stream = try #require(fopen(folder["old"], "a"))
        fputs("1", stream)
        fflush(stream)
        fputs("2", stream)
      }
      #expect(seen == ["real old1"])
    }

    @Test func aWriteIsLostKeptOrTorn() async {
      let seen = await outcomes { $0.open("old", O_WRONLY | O_APPEND).write("12") }
      #expect(seen == Set(["", "12", "1", "1\0", "\02"].map { "real old" + $0 }))
    }

    @Test func writesSurviveInAnyOrder() async {
      let seen = await outcomes { folder in
        let file = folder.open("old", O_WRONLY)
        for letter in ["R", "E"] { file.write(letter) }
      }
      #expect(seen == ["real old", "Real old", "rEal old", "REal old"])
    }

    @Test(arguments: [0, O_SYNC]) func whatIsSyncedStays(flag: Int32) async {
      let seen = await outcomes { folder in
        let file = folder.open("old", O_WRONLY | flag)
        file.write("RE")
        if flag == 0 { fsync(file.number) }
      }
      #expect(seen == ["REal old"])
    }

    @Test(
      arguments: [(0, ["real old", "", "N"]), (1, ["real old", "N"]), (2, ["N"])]
        as [(Int, Set<String>)])
    func aRenameNeedsASyncOnEachSide(syncCount: Int, expected: Set<String>) async {
      let seen = await outcomes { folder in
        let file = folder.open("draft", O_WRONLY | O_CREAT)
        file.write("N")
        if syncCount > 0 { fsync(file.number) }
        rename(folder["draft"], folder["old"])
        if syncCount > 1 { fsync(folder.open(".", O_RDONLY).number) }
      }
      #expect(seen == expected)
    }

    @Test(arguments: [false, true]) func aMappingNeedsItsSync(syncs: Bool) async {
      let seen = await outcomes { folder in
        let bytes = try #require(
          mmap(nil, 8, PROT_WRITE, MAP_SHARED, folder.open("old", O_RDWR).number, 0))
        bytes.storeBytes(of: UInt8(ascii: "R"), as: UInt8.self)
        if syncs { msync(bytes, 8, MS_SYNC) }
      }
      #expect(seen == (syncs ? ["Real old"] : ["Real old", "real old"]))
    }

    @Test(arguments: [false, true]) func soDoTheDefaults(syncs: Bool) async {
      let seen = await outcomes { _ in
        UserDefaults.standard.set("set", forKey: "power")
        if syncs { UserDefaults.standard.synchronize() }
      } reading: { _ in
        UserDefaults.standard.string(forKey: "power") ?? "none"
      }
      #expect(seen == (syncs ? ["set"] : ["set", "none"]))
    }

    @Test func aHostsDiskBeginsAsACopyAndIsThenItsOwn() async {
      await simulate { sim async throws in
        try folder.write("test", to: "file")
        let (a, b) = (sim.host("a"), sim.host("b"))
        try await a.run { try folder.write(folder.text("file") + " a", to: "file") }
        b.crash(.powerLoss)
        b.restart()
        #expect(
          try await [a.run { folder.text("file") }, b.run { folder.text("file") }] == [
            "test a", "test",
          ])
      }
      #expect(folder.text("file") == "test")
    }
  }
#endif
