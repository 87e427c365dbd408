import StillwaterHTTP
import TestSupport
import Testing

@Suite struct FailureTests {
  @Test func anUnmatchedRequestIsShownBesideTheNearestStub() async throws {
    let line = #line + 4
    let failure = await failure { _ in
      let http = HTTPStubs()
      http.stub(.get("/bridges"), with: .status(200))
      http.stub(.post("/towers/:id").json(["m": 828]), with: .status(200))
      http.stub(.put("/tunnels/7"), with: .status(200))
      _ = await http.session.fetch(request("PUT", url("/towers/7"), body: #"{"m": 830}"#))
    }
    #expect(failure?.kind == .assertion)
    let expected = """
      No stub matches PUT http://api.invalid/towers/7 Its body: {"m": 830} \
      The nearest stub is POST /towers/:id (FailureTests.swift:\(line)). It differs in: \
      method stub: POST request: PUT JSON body stub: {"m":828} request: {"m":830} \
      To answer it, add `stub(.put("/towers/7"), with: …)`.
      """
    #expect(try #require(failure).text.contains(expected))
  }

  @Test(
    arguments: [
      (.get("/tower"), "path stub: /tower request: /towers"),
      (.get("https://api.invalid/towers"), "host stub: https://api.invalid request: http://api"),
      (.get("/towers?a=2"), "query stub: a=2 request: a=1"),
      (.get("/towers").headers(["X-Key": "1"]), "header X-Key stub: 1 request: (none)"),
      (.get("/towers").where { _ in false }, "its `where` closure, which returned false"),
    ] as [(RequestPattern, String)])
  func theReportNamesWhatDiffers(_ pattern: RequestPattern, _ words: String) async throws {
    let failure = await failure { _ in
      let http = HTTPStubs()
      http.stub(pattern, with: .status(200))
      _ = await http.session.fetch("/towers?a=1")
    }
    #expect(try #require(failure).text.contains(words))
  }

  @Test func stubsThatWereNeverUsedAreListed() async throws {
    let failure = await failure { _ in
      let http = HTTPStubs()
      http.stub(.get("/used"), with: .status(200))
      _ = await http.session.fetch("/used")
      http.expectAllStubsUsed()
      http.stub(.get("/idle"), with: .status(200))
      http.expectAllStubsUsed()
    }
    #expect(try #require(failure).text.contains("1 stub was never used: GET /idle (FailureTests"))
  }

  @Test(
    arguments: [
      (.get("towers"), [.status(200)], "can match no request"),
      (.post("/a").json(Double.nan), [.status(200)], "cannot be written as JSON"),
      (.any, [], "nothing to answer with"),
      (.any, [.status(200), .status(0)], "0 cannot be the status"),
      (.any, [.oneOf([])], "nothing to pick"),
      (.any, [.oneOf([.status(200).delayed(by: .seconds(-1))])], "cannot come early"),
      (.any, [.text("a").throttled(bytesPerSecond: 0)], "must be above zero"),
      (.any, [.text("a").dropped(afterBytes: -1)], "must be zero or more"),
      (.any, [.redirect(to: url("/a"), status: 200)], "does not follow status 200"),
    ] as [(RequestPattern, [StubResponse], String)])
  func aBadStubFailsAtItsLine(_ pattern: RequestPattern, _ replies: [StubResponse], _ words: String)
    async throws
  {
    let line = #line + 1
    let failure = await failure { _ in HTTPStubs().stub(pattern, with: replies) }
    #expect(failure?.kind == .misuse)
    #expect(try #require(failure).text.contains(words))
    #expect(try #require(failure).text.contains("FailureTests.swift:\(line)"))
  }

  @Test func aClosureThatThrowsItsOwnErrorFails() async throws {
    let failure = await failure { _ in
      let http = HTTPStubs()
      http.stub(.any) { _ in throw Bug() }
      _ = await http.session.fetch("/a")
    }
    #expect(try #require(failure).text.contains("To fail a request, throw a URLError."))
  }

  @Test func aSessionWithOnlyTheProtocolClassFails() async throws {
    let failure = await failure { _ in
      let configuration = URLSessionConfiguration.ephemeral
      configuration.urlCache = nil
      configuration.protocolClasses = HTTPStubs().configuration.protocolClasses
      _ = await URLSession(configuration: configuration).fetch("/a")
    }
    #expect(try #require(failure).text.contains("Make the session from `configuration` as a whole"))
  }

  @Test func theSharedSessionNeedsASimulation() {
    withKnownIssue {
      HTTPStubs().interceptSharedSession()
    } matching: {
      $0.description.contains("works only in the body of `simulate` or `explore`")
    }
  }

  @Test func swiftTestingChargesEachFailureToItsOwnTest() async throws {
    let child = try await ChildProcess.swiftTesting("HTTPFailures")
    let issues = child.lines(containing: "recorded an issue")
    #expect(child.status == 1)
    #expect(issues.count == 2, "\(child.output)")
    #expect(issues.contains { $0.contains("unmatched()") && $0.contains("HTTPFailures.swift") })
    #expect(issues.contains { $0.contains("expectationInAClosure()") })
    #expect(child.output.contains("No stub matches GET http://api.invalid/missing"))
    #expect(child.lines(containing: "innocent() passed").count == 1)
  }

  @Test func xctestChargesEachFailureToItsOwnTest() async throws {
    let child = try await ChildProcess.xctest("FailingSuite.HTTPXCTests")
    #expect(child.lines(containing: "error: HTTPXCTests.testUnmatched ").count == 1)
    #expect(child.lines(containing: "error: HTTPXCTests.testUnmatchedInASimulation ").count == 1)
    #expect(child.lines(containing: "testMatched' passed").count == 1, "\(child.output)")
  }
}
