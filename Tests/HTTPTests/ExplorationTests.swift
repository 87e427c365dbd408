import StillwaterHTTP
import TestSupport
import Testing

@Suite struct ExplorationTests {
  @Test(arguments: [Duration.zero, .seconds(1)])
  func repliesDueTogetherArriveInAnyOrder(_ delay: Duration) async {
    let orders = Log<String>()
    await explore(runs: 600) { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .status(200).delayed(by: delay))
      let log = Log<String>()
      for name in ["a", "b", "c"] {
        http.session.dataTask(with: url("/\(name)")) { _, _, _ in log.add(name) }.resume()
      }
      await sim.advance(by: delay)
      orders.add(log.text)
    }
    #expect(Set(orders.entries) == ["abc", "acb", "bac", "bca", "cab", "cba"])
  }

  @Test func aTaskThatAHandlerStartsIsPartOfTheRun() async {
    await explore(runs: 50) { sim in
      let (http, log) = (HTTPStubs(), Log<Duration>())
      http.stub(.any, with: .status(200).delayed(by: .seconds(1)))
      let record: @Sendable () async throws -> Void = {
        try await sim.clock.sleep(for: .seconds(2))
        log.add(sim.elapsed)
      }
      http.session.dataTask(with: url("/a")) { _, _, _ in
        Task { try await record() }
        Task { @MainActor in try await record() }
      }.resume()
      await sim.advance(by: .seconds(9))
      #expect(log.entries == [.seconds(3), .seconds(3)])
    }
  }

  // Without interposition, the session drops its delegate before the run sees the cancel.
  #if INTERPOSED
    @Test func invalidatingASessionCancelsAtOnce() async {
      await explore(runs: 50) { sim in
        let (http, delegate) = (HTTPStubs(), Delegate())
        http.stub(.any, with: .silence)
        let session = delegate.session(http.configuration)
        async let end = delegate.complete(session.dataTask(with: url("/a")))
        await sim.settle()
        session.invalidateAndCancel()
        #expect(await end == outcome(nil, nil, URLError(.cancelled)))
        #expect(sim.elapsed == .zero)
      }
    }
  #endif

  @Test func aFailedRequirementInAStubIsOneFailure() async {
    let outcome = await Explorer(.fifo).run { _ in
      let (http, spy) = (HTTPStubs(), AsyncSpy<Int, Int>())
      http.stub(.any) { _ in .status(try await spy.nextCall(timeout: .zero).arguments) }
      _ = try? await http.session.data(from: url("/a"))
    }
    #expect(outcome.failures.map(\.kind) == [.assertion])
  }

  @Test func aSessionWithOnlyTheProtocolClassIsAMisuse() async {
    let failure = await failure { _ in
      let configuration = URLSessionConfiguration.ephemeral
      configuration.protocolClasses = HTTPStubs().configuration.protocolClasses
      _ = try? await URLSession(configuration: configuration).data(from: url("/lost"))
    }
    #expect(failure?.text.contains("but not its stubs") == true)
  }

  @Test func aLaterReplyNeverComesFirst() async {
    await explore(runs: 50) { sim in
      let http = HTTPStubs()
      let log = Log<String>()
      for (name, delay) in [("a", 2), ("b", 1)] {
        http.stub(.get("/\(name)"), with: .status(200).delayed(by: .milliseconds(delay)))
        http.session.dataTask(with: url("/\(name)")) { _, _, _ in log.add(name) }.resume()
      }
      await sim.advance(by: .seconds(1))
      #expect(log.text == "ba")
    }
  }

  private static let weather = StubResponse.oneOf([
    .text("fast"), .text("slow").delayed(by: .seconds(90)), .text("cut").dropped(afterBytes: 1),
  ])

  @Test func theSearchTriesEachAlternative() async {
    let seen = Log<String>()
    await explore(runs: 50) { _ in
      let http = HTTPStubs()
      http.stub(.any, with: Self.weather)
      seen.add(await http.session.fetch("/a"))
    }
    #expect(Set(seen.entries) == ["200 fast", failed(.timedOut), failed(.networkConnectionLost)])
  }

  @Test(arguments: Setting.allCases)
  func withNoSearchTheFirstAlternativeIsTaken(_ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.any) { _ in Self.weather }
      #expect(await http.session.fetch("/a") == "200 fast")
    }
  }

  @Test func aFailureNamesItsAlternativeAndReplays() async throws {
    let body: @Sendable (Simulation) async throws -> Void = { _ in
      let http = HTTPStubs()
      http.stub(.any, with: Self.weather)
      if await http.session.fetch("/a") == failed(.timedOut) { throw Bug() }
    }
    let failure = try #require(await Explorer().run(body).failure)
    #expect(failure.text.contains("GET /a timed out after 1m ← forced"))
    let replayed = await Explorer(.replay(failure.token)).run(body)
    #expect(replayed.failure?.kind == .threw)
  }

  @Test func aCancelAtAnyMomentGivesTheReplyOrCancelled() async {
    let seen = Log<String>()
    await explore(runs: 200) { sim in
      let http = HTTPStubs()
      http.stub(.get("/a")) { _ in .redirect(to: url("/b")).delayed(by: .seconds(1)) }
      http.stub(.get("/b"), with: .text("ab").throttled(bytesPerSecond: 1))
      let task = Task { await http.session.fetch("/a") }
      sim.cancelAnywhere(task)
      seen.add(await task.value)
    }
    #expect(Set(seen.entries) == ["200 ab", failed(.cancelled)])
  }

  @Test(arguments: ["data", "upload", "download"])
  func aDelegateTaskSurvivesACancelAtAnyMoment(_ kind: String) async {
    let seen = Log<String>()
    await explore(runs: 100) { sim in
      let http = HTTPStubs()
      http.stub(.any) { Scenario.guarded(Received($0)).stub.delayed(by: .seconds(1)) }
      let delegate = Delegate.loggingIn("secret")
      let session = delegate.session(http.configuration)
      let task =
        switch kind {
        case "data": session.dataTask(with: url("/a"))
        case "upload": session.uploadTask(withStreamedRequest: request("PUT", url("/a")))
        default: session.downloadTask(with: url("/a"))
        }
      sim.queue("user").dispatch(after: .seconds(sim.choose(from: [0, 1, 2, 3]))) { task.cancel() }
      let result = await delegate.complete(task)
      await sim.advance(by: .seconds(3))
      seen.add(result)
    }
    #expect(Set(seen.entries) == ["200 in", failed(.cancelled)])
  }

  @Test func aCancelDoesNotMoveTheClock() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .text("late").delayed(by: .seconds(5)))
      let task = Task { await http.session.fetch("/a") }
      await sim.advance(by: .seconds(1))
      task.cancel()
      #expect(await task.value == failed(.cancelled))
      #expect(sim.elapsed == .seconds(1))
    }
  }

  @Test func aRequestStillUnderWayIsALeakThatIsNamed() async {
    let failure = await failure { _ in
      let http = HTTPStubs()
      http.stub(.any, with: .status(200).delayed(by: .seconds(5)))
      http.session.dataTask(with: url("/slow")).resume()
    }
    #expect(failure?.kind == .leak)
    #expect(failure?.text.contains("the reply to GET /slow") == true)
  }

  @Test(.timeLimit(.minutes(10))) func aRunLetsGoOfItsStubsAndItsDownloads() async throws {
    final class Marker: Sendable {}
    let files = Log<URL>()
    let markers = Log<@Sendable () -> Bool>()
    await explore(runs: 5) { _ in
      let http = HTTPStubs()
      let marker = Marker()
      markers.add { [weak marker] in marker == nil }
      http.interceptSharedSession()
      http.stub(.any) { _ in withExtendedLifetime(marker) { .text("a") } }
      files.add(try await http.session.download(from: url("/a")).0)
      #expect(await URLSession.shared.fetch("/a") == "200 a")
    }
    #expect(files.entries.allSatisfy { !FileManager.default.fileExists(atPath: $0.path) })
    // A session's own threads may be the last to let go.
    while !markers.entries.allSatisfy({ $0() }) { try await Task.sleep(for: .milliseconds(5)) }
  }
}
