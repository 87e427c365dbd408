#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// The system's own SQLite. It is looked up as the tests run, so that the package does not depend on it.
  private struct Database: ~Copyable {
    static var isInstalled: Bool { dlopen("libsqlite3.so.0", RTLD_NOW | RTLD_GLOBAL) != nil }

    private var handle = 0

    init(at path: String, _ settings: String) throws {
      withUnsafeMutablePointer(to: &handle) { handle in
        _ = withCString(path) { callC("sqlite3_open", $0, Int(bitPattern: handle)) }
      }
      try run(settings)
    }

    deinit { callC("sqlite3_close", handle) }

    /// Returns the first column of each row.
    @discardableResult func run(_ sql: String) throws -> [String] {
      typealias Callback =
        @convention(c) (UnsafeMutableRawPointer, Int32, UnsafePointer<UnsafePointer<CChar>?>) ->
        Int32
      let add: Callback = { rows, _, values in
        rows.assumingMemoryBound(to: [String].self).pointee.append(
          values[0].map(String.init(cString:)) ?? "")
        return 0
      }
      var rows: [String] = []
      let code = withUnsafeMutablePointer(to: &rows) { rows in
        withCString(sql) {
          callC(
            "sqlite3_exec", handle, $0, unsafeBitCast(add, to: Int.self), Int(bitPattern: rows), 0)
        }
      }
      guard code == 0 else { throw Bug("SQLite's error \(code) in \(sql)") }
      return rows
    }
  }

  @Suite(.enabled(if: Database.isInstalled, "It needs libsqlite3.so.0.")) struct SQLiteTests {
    /// Set `SQLITE_RUNS` for a long search.
    static let runs = ProcessInfo.processInfo.environment["SQLITE_RUNS"].flatMap(Int.init) ?? 200

    /// A transfer between two accounts must be whole or absent, and there if it was acknowledged.
    private static func transfer(
      on sim: Simulation, journal: String, syncing: String, until crash: Simulation.Host.Crash
    ) async throws {
      try #require(Database.isInstalled)
      let (host, path) = (sim.host("db"), temporaryPath())
      let settings = "PRAGMA journal_mode=\(journal); PRAGMA synchronous=\(syncing);"
      try await host.run {
        try Database(at: path, settings).run(
          "CREATE TABLE a(n); CREATE TABLE b(n, note); INSERT INTO a VALUES(9); INSERT INTO b VALUES(0, '');"
        )
        sync()
      }
      let acknowledged = Log<Int>()
      sim.crashAnywhere(host, crash)
      do {
        try await host.run {
          let database = try Database(at: path, settings)
          for count in 1...2 {
            try database.run(
              "BEGIN; UPDATE a SET n = n - 1; UPDATE b SET n = n + 1, note = note || hex(zeroblob(1500)); COMMIT;"
            )
            acknowledged.add(count)
          }
        }
      } catch is Simulation.HostCrashed {}
      host.restart()
      let rows = try? await host.run {
        try Database(at: path, settings).run(
          "PRAGMA integrity_check; SELECT a.n + b.n FROM a, b; SELECT n FROM b;")
      }
      guard let rows, rows.count == 3, rows.starts(with: ["ok", "9"]) else {
        // With no syncs, SQLite does not promise to stay whole either.
        return #expect(syncing == "OFF", "The database is damaged: \(rows ?? [])")
      }
      #expect(Int(rows[2]) ?? 0 >= acknowledged.entries.count, "A commit was lost.")
      sim.sometimes("it crashed between the two", rows[2] == "1")
    }

    /// With a rollback journal, a commit is the removal of that file, and only `EXTRA` syncs the folder after it.
    @Test(
      .explored(runs: runs), arguments: [("DELETE", "EXTRA"), ("WAL", "FULL")],
      [Simulation.Host.Crash.kill, .powerLoss])
    func survivesACrashAnywhere(mode: (String, String), crash: Simulation.Host.Crash) async throws {
      try await Self.transfer(on: .current, journal: mode.0, syncing: mode.1, until: crash)
    }

    @Test(.ownProcess, arguments: ["DELETE", "WAL"]) func losesACommitIfItNeverSyncs(
      journal: String
    ) async throws {
      let outcome = await Explorer().run {
        try await Self.transfer(on: $0, journal: journal, syncing: "OFF", until: .powerLoss)
      }
      let failure = try #require(outcome.failure)
      #expect(failure.text.contains("A commit was lost."), "\(failure)")
      #expect(failure.text.contains("had not synced everything, and loses"), "\(failure)")
    }
  }
#endif
