import Foundation
import Stillwater
import TestSupport
import Testing

/// Each program takes the edit as an argument, so that one process can make a token before it and replay
/// that after it.
@Suite struct LadderTests {
  enum Edit: CaseIterable {
    case none, lockSection, await, unrelatedTask, rename, fix
  }

  @Test(arguments: Edit.allCases) func aRaceAtAnAwaitOutlivesAnEdit(edit: Edit) async throws {
    try await check(edit) { edit in
      if edit == .unrelatedTask { Task { await Task.yield() } }
      let session = Session()
      let refresh = Task { await session.refresh(edit) }
      for _ in 0..<(edit == .await ? 2 : 1) { await Task.yield() }
      await session.signOut()
      await refresh.value
      if await session.isSignedIn { throw Bug("signed in again") }
    }
  }

  @Test(.enabled(if: Timeline.controlsDispatch), arguments: Edit.allCases)
  func aRaceBetweenLocksOutlivesAnEdit(edit: Edit) async throws {
    try await check(edit) { edit in
      if edit == .unrelatedTask { Task { await Task.yield() } }
      let cache = Cache()
      await withTaskGroup { group in
        for _ in 0..<2 {
          group.addTask {
            if edit == .await { await Task.yield() }
            edit == .rename ? cache.renamedLoad() : cache.load(edit)
          }
        }
      }
      if cache.downloadCount != 1 { throw Bug("downloaded twice") }
    }
  }

  @Test func aLooseReplayFindsWhatAShortSearchCannot() async throws {
    func body(extraAwaits: Int) -> (Simulation) async throws -> Void {
      { sim in
        let isRare = sim.choose(from: Array(0..<100)) == 71
        for _ in 0..<extraAwaits { await Task.yield() }
        let order = Log<Int>()
        let task = Task { order.add(1) }
        await Task.yield()
        order.add(2)
        await task.value
        if isRare && order.entries == [2, 1] { throw Bug() }
      }
    }
    let found = await Explorer(runs: 100_000).run(body(extraAwaits: 0))
    let replay = Explorer(.replay(try #require(found.failure).token), runs: 1)
    #expect(await replay.run(body(extraAwaits: 1)).failure?.kind == .threw)
  }

  @Test func anotherBugIsToldOfAndNotTakenForTheTokens() async throws {
    func body(failing: Set<Int>) -> (Simulation) async throws -> Void {
      { sim in
        let value = sim.choose(from: [0, 1, 2])
        if failing.contains(value) { throw Bug(["zero", "one", "two"][value]) }
      }
    }
    let replay = Explorer(
      .replay(try #require(await Explorer().run(body(failing: [1])).failure).token))
    let afterTheFix = await replay.run(body(failing: [2]))
    #expect(afterTheFix.failure == nil && afterTheFix.description.contains("but another was"))

    let written = await replay.run { sim in
      if sim.choose(from: [0, 1]) == 1 { throw Bug("something new") }
    }
    #expect(try #require(written.failure).text.contains("own failure was not found again"))
  }

  @Test func aHoldThatNoLongerFitsIsNoStepLimit() async throws {
    func body(isFixed: Bool) -> (Simulation) async throws -> Void {
      { _ in
        let log = Log<Int>()
        Task { log.add(1) }
        for _ in 0..<20 { await Task.yield() }
        if !isFixed && log.entries.isEmpty { throw Bug() }
        while log.entries.isEmpty { await Task.yield() }
      }
    }
    let token = try #require(await Explorer().run(body(isFixed: false)).failure).token
    let replay = await Explorer(.replay(token), runs: 10).run(
      limits: .init(steps: 300), body(isFixed: true))
    #expect(replay.failure == nil, "\(replay)")
  }

  @Test func aScheduleThatIsTooLongIsNamedByItsSeedAndRun() async throws {
    let values = Array(0..<50)
    let body: (Simulation) async throws -> Void = { sim in
      if (0..<200).count(where: { _ in sim.choose(from: values) > 0 }) > 197 { throw Bug() }
    }
    let found = await Explorer(.random, seed: 7).run(body)
    let token = try #require(found.failure).token
    #expect(token.hasPrefix("3-s") && token.count < 100)
    let replay = await Explorer(.replay(token)).run(body)
    #expect(replay.failure?.token == token && replay.runs == found.runs)
  }

  #if os(Linux)
    @Test func aTokenAppliesToItsOwnCase() async throws {
      let search = try await ChildProcess.swiftTesting("failsInEachCase")
      let reports = search.output.components(separatedBy: "Case two")
      let line = try #require(reports.last?.firstMatch(of: /STILLWATER_REPLAY=(\S+)/))
      let replay = try await ChildProcess.swiftTesting(
        "failsInEachCase", environment: ["STILLWATER_REPLAY": String(line.1)])
      #expect(replay.lines(containing: "as written").count == 1, "\(replay.output)")
      #expect(replay.lines(containing: "Found on run").count == 1)
    }
  #endif

  private func check(_ edit: Edit, _ program: @escaping (Edit) async throws -> Void) async throws {
    let token = try #require(await Explorer().run { _ in try await program(.none) }.failure).token
    let replay = await Explorer(.replay(token)).run { _ in try await program(edit) }
    guard edit != .fix else {
      #expect(replay.failure == nil && replay.description.contains("was not found again"))
      return
    }
    let failure = try #require(replay.failure)
    #expect(failure.kind == .threw)
    #expect(failure.text.contains("no longer gives") == (replay.runs > 1))
    if edit == .none { #expect(replay.runs == 1 && failure.token == token) }
    #expect(await Explorer(.replay(failure.token)).run { _ in try await program(edit) }.runs == 1)
  }

  private actor Session {
    private(set) var isSignedIn = true
    private let lock = NSLock()

    func signOut() { isSignedIn = false }

    func refresh(_ edit: Edit) async {
      if edit == .lockSection { lock.withLock {} }
      guard isSignedIn else { return }
      await Task.yield()
      if edit != .fix { isSignedIn = true }
    }
  }

  private final class Cache: @unchecked Sendable {
    private(set) var downloadCount = 0
    private let lock = NSLock()

    func load(_ edit: Edit) {
      if edit == .lockSection { lock.withLock {} }
      guard lock.withLock({ downloadCount == 0 }) else { return }
      lock.withLock { if edit != .fix || downloadCount == 0 { downloadCount += 1 } }
    }

    func renamedLoad() {
      guard lock.withLock({ downloadCount == 0 }) else { return }
      lock.withLock { downloadCount += 1 }
    }
  }
}
