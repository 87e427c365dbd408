import StillwaterHTTP
import TestSupport
import Testing

@Suite struct TraceTests {
  private actor Node {
    func ping() {}
  }

  private static func chooseAmidTicks(_ sim: Simulation) async throws {
    var count = 0
    for tick in 1...200 {
      sim.note("tick")
      if tick % 20 == 0, sim.choose(from: [false, true]) { count += 1 }
    }
    if count == 10 { throw Bug() }
  }

  @Test func theFoldKeepsEveryForcedStepAndTheTraceEveryRow() async throws {
    let failure = try #require(
      await Explorer(.random, runs: 20_000).run(Self.chooseAmidTicks).failure)
    #expect(rows(in: failure.description, with: "← forced") == 10)
    #expect(rows(in: failure.description, with: " tick ") < 40)
    #expect(rows(in: failure.trace, with: " tick ") == 200)
    #expect(!failure.trace.contains("more step"))

    let replay = await Explorer(.replay(failure.token)).run(Self.chooseAmidTicks)
    #expect(rows(in: replay.failure?.trace ?? "", with: " tick ") == 200)
  }

  @Test func aChoiceHasItsLine() async {
    let outcome = await Explorer().run { sim in if sim.choose(from: [1, 10]) == 10 { throw Bug() } }
    #expect(outcome.failure?.text.contains("chose 10 at TraceTests.swift:\(#line - 1)") == true)
  }

  @Test func namesAreNumberedOnlyWhereTheyAreShared() async throws {
    func trace(of count: Int) async -> String {
      let outcome = await Explorer().run { _ in
        for node in (0..<count).map({ _ in Node() }) { await node.ping() }
        throw Bug()
      }
      return outcome.failure?.trace ?? ""
    }
    #expect(await !trace(of: 1).contains("#1"))
    #if INTERPOSED && DEBUG
      let three = await trace(of: 3)
      #expect((1...3).map { rows(in: three, with: "Node#\($0)") } == [1, 1, 1])
    #endif
  }

  @Test(arguments: 0..<20) func nothingIsCutAndNoLineIsTooWide(seed: Int) async throws {
    var state = UInt64(seed)
    let notes = (0..<6).map { row in
      (0..<row * 3 + 1).map { _ in
        state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
        return String(repeating: "x", count: Int(state >> 33) % 90) + "\(state >> 50)"
      }
    }
    let failure = try #require(
      await failure { sim in
        for words in notes { sim.note(words.joined(separator: " ")) }
        throw Bug()
      })
    #expect(failure.trace.split(separator: "\n").allSatisfy { $0.count <= 100 })
    for words in notes { #expect(failure.text.contains(words.joined(separator: " "))) }
  }

  @Test func aRequestIsOneRow() async throws {
    let outcome = await Explorer(runs: 200).run { _ in
      let http = HTTPStubs()
      http.stub(
        .get("/items"), with: .oneOf([.status(200), .status(503).delayed(by: .seconds(2))]))
      let (_, response) = try await http.session.data(from: URL(string: "https://a.test/items")!)
      if (response as? HTTPURLResponse)?.statusCode == 503 { throw Bug() }
    }
    let trace = try #require(outcome.failure).trace
    #expect(outcome.failure?.text.contains("GET /items got status 503 after 2s") == true)
    #expect(rows(in: trace, with: "/items") == 1 && rows(in: trace, with: "← forced") == 1)
    #expect(!trace.contains("URLSession") && !trace.contains("timer"), "\(trace)")
  }

  @Test(arguments: [false, true]) func anErrorThatNobodyAwaitsIsNamed(isAwaited: Bool) async throws
  {
    let outcome = await Explorer().run { sim in
      let task = Task {
        try await sim.clock.sleep(for: .seconds(1))
        throw Bug("offline")
      }
      if isAwaited { _ = await task.result }
      try await sim.clock.sleep(for: .seconds(2))
      throw Bug("nothing was synced")
    }
    let text = try #require(outcome.failure).text
    #expect(text.contains(#"task 1 threw Bug(what: "offline")"#))
    #expect(text.contains("nothing was awaiting it") == !isAwaited)
  }

  private func rows(in text: String, with part: String) -> Int {
    text.split(separator: "\n").count { $0.contains(part) }
  }
}
