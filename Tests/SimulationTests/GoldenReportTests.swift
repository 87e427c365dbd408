// Lines and schedules differ in an optimized build, and without interposition.
#if INTERPOSED && DEBUG
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Whole reports, compared with the files in `Golden`. `STILLWATER_UPDATE_GOLDEN=1` rewrites them.
  @Suite struct GoldenReportTests {
    @Test func race() async throws {
      try compare("race", await Explorer().run(lateReader))
    }

    @Test func leak() async throws {
      try compare("leak", await Explorer(.fifo).run(leaveWorkBehind))
    }

    @Test func queueCycle() async throws {
      try compare("queue-cycle", await Explorer().run(crossQueues))
    }

    @Test func longTrace() async throws {
      try compare("long-trace", await Explorer().run(tickThenFail))
    }

    @Test func dataRace() async throws {
      try compare("data-race", await Explorer().run(countTwice))
    }

    @Test func lockCycle() async throws {
      try compare("lock-cycle", await Explorer().run(transferBothWays))
    }

    @Test func trap() async throws {
      try compare("trap", await Explorer().run(takeTheLastTwice))
    }

    @Test func longRun() async throws {
      try compare("long-run", await Explorer().run(takeTheLastAmidChores))
    }

    /// Users keep tokens in their tests. These were made by the first release, and must keep working.
    @Test func releasedTokensStillReplay() async {
      #expect(await Explorer(.replay("1-0.1.ffb-7f84")).run(lateReader).failure?.kind == .threw)
      #expect(await Explorer(.replay("1-0.1.907-43a9")).run(crossQueues).failure?.kind == .deadlock)
      #expect(await Explorer(.replay("1-0.1.677-d3c0")).run(tickThenFail).failure?.kind == .threw)
      #expect(await Explorer(.replay("1-fifo-9583")).run(lateReader).failure == nil)
    }

    private func compare(_ name: String, _ outcome: Explorer.Outcome) throws {
      let file = URL(filePath: #filePath).deletingLastPathComponent().appending(
        path: "Golden/\(name).txt")
      let report = outcome.description + "\n"
      if ProcessInfo.processInfo.environment["STILLWATER_UPDATE_GOLDEN"] != nil {
        try report.write(to: file, atomically: true, encoding: .utf8)
      }
      #expect(try report == String(contentsOf: file, encoding: .utf8), "\(report)")
    }
  }

  private actor Cache {
    var value: Int?

    func store(_ value: Int) {
      self.value = value
    }
  }

  private func lateReader(_ sim: Simulation) async throws {
    let cache = Cache()
    let writer = Task(name: "writer") {
      await cache.store(1)
    }
    try await Task.sleep(for: .zero)
    if await cache.value == nil {
      sim.note("cache miss")
      throw Bug("read before the write")
    }
    await writer.value
  }

  private func leaveWorkBehind(_ sim: Simulation) async {
    Task {
      try await Task.sleep(for: .seconds(90))
    }
    DispatchQueue.main.asyncAfter(deadline: .now() + 2) {}
  }

  private func crossQueues(_ sim: Simulation) {
    let (cache, disk) = (DispatchQueue(label: "cache"), DispatchQueue(label: "disk"))
    cache.async {
      disk.sync {}
    }
    DispatchQueue.global().async {
      disk.sync {
        cache.sync {}
      }
    }
  }

  private func tickThenFail(_ sim: Simulation) async throws {
    var hasFailed = false
    for tick in 1...60 {
      try await Task.sleep(for: .seconds(1))
      if tick == 30 { hasFailed = sim.choose(from: [false, true]) }
    }
    if hasFailed { throw Bug() }
  }

  private final class Tally: @unchecked Sendable {
    var count = 0

    func add() {
      count += 1
    }
  }

  private func countTwice(_ sim: Simulation) async {
    let tally = Tally()
    let first = Task(name: "counter") { tally.add() }
    let second = Task(name: "counter") { tally.add() }
    _ = await (first.value, second.value)
  }

  private final class Account: Sendable {
    private let lock = NSLock()

    func pay(_ other: Account) {
      lock.lock()
      other.lock.lock()
      other.lock.unlock()
      lock.unlock()
    }
  }

  private func transferBothWays(_ sim: Simulation) async {
    let (savings, current) = (Account(), Account())
    let first = Task(name: "withdraw") { savings.pay(current) }
    let second = Task(name: "deposit") { current.pay(savings) }
    _ = await (first.value, second.value)
  }

  private actor Shelf {
    var stock = 1

    func take() async {
      guard stock > 0 else { return }
      await Task.yield()
      stock -= 1
    }

    func check() {
      precondition(stock >= 0, "Sold what was not there")
    }
  }

  private func sellTwice(from shelf: Shelf) async {
    let early = Task(name: "early") { await shelf.take() }
    let late = Task(name: "late") {
      for _ in 0..<3 { await Task.yield() }
      await shelf.take()
    }
    _ = await (early.value, late.value)
  }

  private func takeTheLastTwice(_ sim: Simulation) async {
    let shelf = Shelf()
    await sellTwice(from: shelf)
    await shelf.check()
  }

  private func doChores(_ sim: Simulation) async throws {
    let shelves = [Shelf(), Shelf()]
    for round in 0..<500 {
      try await Task.sleep(for: .seconds(1))
      await shelves[round % 2].check()
    }
  }

  private func takeTheLastAmidChores(_ sim: Simulation) async throws {
    let shelf = Shelf()
    try await doChores(sim)
    await sellTwice(from: shelf)
    try await doChores(sim)
    if await shelf.stock < 0 { throw Bug("sold twice") }
  }
#endif
