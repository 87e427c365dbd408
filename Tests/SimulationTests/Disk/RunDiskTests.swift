#if INTERPOSED
  import Foundation
  import Stillwater
  import StillwaterRuntime
  import TestSupport
  import Testing

  @Suite final class RunDiskTests: Sendable {
    let folder: Folder

    init() throws { folder = try Folder() }
    deinit { folder.remove() }

    /// What another process finds there now.
    private func realText(_ name: String) -> String {
      var text = ""
      withoutCapture { text = folder.text(name) }
      return text
    }

    @Test(arguments: [Explorer.Strategy.portfolio, .random, .exhaustive()])
    func theRealDiskGetsOnlyThePlainRun(strategy: Explorer.Strategy) async {
      let outcome = await Explorer(strategy, runs: 20).run { sim in
        try folder.write(
          folder.text("old") + sim.choose(from: [" plain", " b", " c", " d"]), to: "old")
        #expect(folder.text("old").split(separator: " ").count == 3)
        #expect(realText("old") == "real old")
      }
      #expect(outcome.failure == nil)
      #expect(folder.text("old") == "real old plain")
    }

    @Test func aTestThatFailsStillRecordsItsSnapshot() async {
      let outcome = await Explorer().run { _ in
        try folder.write("recorded", to: "snapshot")
        throw Bug()
      }
      #expect(outcome.failure?.kind == .threw)
      #expect(folder.text("snapshot") == "recorded")
    }

    @Test func realWorkAndTheRunSeeEachOthersFiles() async {
      await explore(runs: 4) { sim in
        #expect(mkdir(folder["work"], 0o755) == 0)
        try folder.write(folder.text("old") + "!", to: "old")
        try await sim.outside { [folder] in
          try folder.write(folder.text("old") + "?", to: "old")
          try folder.write("output", to: "work/result")
          try folder.write("", to: UUID().uuidString + ".tmp")
        }
        #expect(folder.text("old") == "real old!?" && folder.text("work/result") == "output")
        let scraps = try FileManager.default.contentsOfDirectory(atPath: folder.path).filter {
          $0.hasSuffix(".tmp")
        }
        #expect(scraps.map { unlink(folder[$0]) } == [0])
      }
      #expect(folder.text("old") == "real old!?" && folder.text("work/result") == "output")
      #expect(!folder.listing.joined().contains(".tmp"))
    }

    @Test func datesAreTheRunsOwn() async {
      await simulate { _ in
        try await Task.sleep(for: .seconds(60))
        try folder.write("", to: "file")
        let written = Date()
        try await Task.sleep(for: .seconds(60))
        try folder.write("again", to: "file")
        let attributes = try FileManager.default.attributesOfItem(atPath: folder["file"])
        #expect(attributes[.modificationDate] as? Date == written + 60)
      }
      #expect(folder.status("file").st_mtim.tv_sec >= folder.status("old").st_mtim.tv_sec)
    }

    @Test func theCurrentFolderIsTheRunsOwn() async {
      let original = FileManager.default.currentDirectoryPath
      await explore(runs: 3) { _ in
        #expect(chdir(folder["tree"]) == 0 && mkdir("made", 0o755) == 0)
        #expect(FileManager.default.currentDirectoryPath == folder["tree"])
        withoutCapture { #expect(FileManager.default.currentDirectoryPath == original) }
        #expect(chdir(original) == 0)
      }
      #expect(access(folder["tree/made"], F_OK) == 0)
    }

    @Test(arguments: [Explorer.Strategy.portfolio, .exhaustive()], [false, true])
    func aLostUpdateIsFoundUnlessTheFileIsLocked(strategy: Explorer.Strategy, isLocked: Bool)
      async throws
    {
      let outcome = await Explorer(strategy, runs: 300).run { _ in
        DispatchQueue.concurrentPerform(iterations: 2) { _ in
          let lock = folder.open("tree", O_RDONLY)
          defer { lock.close() }
          if isLocked { flock(lock.number, LOCK_EX) }
          try? Data((folder.text("old") + "+").utf8).write(to: folder.url("old"), options: .atomic)
        }
        #expect(folder.text("old") == "real old++")
      }
      #expect(outcome.failure?.kind == (isLocked ? nil : .assertion), "\(outcome)")
      #expect(isLocked || outcome.failure?.text.contains("reads 8 bytes of old") == true)
    }

    @Test(arguments: [false, true]) func aFlagInTheDefaultsRacesUnlessItIsGuarded(isGuarded: Bool)
      async
    {
      let suite = "stillwater.tests.\(UUID())"
      let outcome = await Explorer(runs: 200).run { _ in
        let (lock, migrations) = (NSLock(), Log<Int>())
        DispatchQueue.concurrentPerform(iterations: 2) { index in
          if isGuarded { lock.lock() }
          defer { if isGuarded { lock.unlock() } }
          guard let defaults = UserDefaults(suiteName: suite), !defaults.bool(forKey: "done") else {
            return
          }
          defaults.set(true, forKey: "done")
          migrations.add(index)
        }
        #expect(migrations.entries.count == 1)
        #expect(UserDefaults.standard.persistentDomain(forName: suite)?.keys.sorted() == ["done"])
      }
      #expect(outcome.failure?.kind == (isGuarded ? nil : .assertion), "\(outcome)")
      #expect(UserDefaults(suiteName: suite)?.bool(forKey: "done") == true)
    }

    @Test func aCallWithNoModelIsReportedAndNotMade() async {
      let failure = await failure { [folder] _ in _ = mknod(folder["node"], S_IFREG | 0o600, 0) }
      #expect(
        failure?.kind == .escaped && failure?.text.contains("`mknod` is not simulated") == true)
      #expect(access(folder["node"], F_OK) != 0)
    }

    @Test func aFileThatIsTooLargeToKeepIsRefused() async {
      let failure = await failure { [folder] _ in _ = truncate(folder["old"], 1 << 40) }
      #expect(failure?.kind == .escaped && failure?.text.contains("came to 2 GB") == true)
      #expect(folder.text("old") == "real old")
    }
  }
#endif
