#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Each scenario must give the same results for real and in every run, and must leave the same files on the real disk.
  @Suite struct FileOracleTests {
    @Test(
      arguments: FileScenario.foundation + FileScenario.posix + (1...25).map(FileScenario.random))
    func agreesWithTheRealDisk(_ scenario: FileScenario) async throws {
      let real = try Folder()
      defer { real.remove() }
      let result = await withCheckedContinuation { done in
        Thread.detachNewThread { done.resume(returning: scenario.result(in: real)) }
      }
      let listing = real.listing.map { $0.replacingOccurrences(of: real.path, with: "") }
      for goesOutside in [false, true] {
        let folder = try Folder()
        defer { folder.remove() }
        let files: @Sendable () -> [String] = {
          folder.listing.map { $0.replacingOccurrences(of: folder.path, with: "") }
        }
        await explore(runs: 2) { sim in
          #expect(scenario.result(in: folder) == result)
          #expect(files() == listing)
          let seen = goesOutside ? try await sim.outside { files() } : listing
          #expect(seen == listing)
        }
        #expect(files() == listing)
      }
    }
  }
#endif
