import StillwaterHTTP
import TestSupport
import Testing

@Suite struct TimingTests {
  @Test func latencyIsVirtualAndExact() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.get("/a"), with: try .json(["b": 2, "a": 1]).delayed(by: .seconds(42)))
      #expect(await http.session.fetch("/a") == #"200 {"a":1,"b":2}"#)
      #expect(sim.elapsed == .seconds(42))
      #expect(await http.session.fetchWithHandler(URLRequest(url: url("/a"))).hasPrefix("200"))
      #expect(sim.elapsed == .seconds(84))
    }
  }

  @Test func aSearchVariesADelayWithinItsRangeAndSimulateTakesTheLeast() async {
    let times = Log<Duration>()
    let body: (Simulation) async -> Void = { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .status(200).delayed(within: .seconds(1) ... .seconds(9)))
      _ = await http.session.fetch("/a")
      times.add(sim.elapsed)
    }
    await simulate(body)
    #expect(times.entries == [.seconds(1)])
    await explore(runs: 150, body)
    #expect(Set(times.entries) == Set((1...9).map(Duration.seconds)))
  }

  @Test @MainActor func settleAndAdvanceSeeHandlersRun() async {
    await simulate { @MainActor sim in
      let http = HTTPStubs()
      http.stub(.get("/a"), with: .text("late").delayed(by: .seconds(2)))
      let log = Log<String>()
      http.session.dataTask(with: url("/a")) { log.add(outcome($0, $1, $2)) }.resume()
      await sim.settle()
      #expect(http.requests.count == 1)
      await sim.advance(by: .milliseconds(1_999))
      #expect(log.entries == [])
      await sim.advance(by: .milliseconds(1))
      #expect(log.entries == ["200 late"])
    }
  }

  @Test func aRequestFromAHandlerStaysOnTheTimeline() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .status(200).delayed(by: .seconds(20)))
      let session = http.session
      await withCheckedContinuation { done in
        session.dataTask(with: url("/a")) { _, _, _ in
          session.dataTask(with: url("/b")) { _, _, _ in done.resume() }.resume()
        }.resume()
      }
      #expect(sim.elapsed == .seconds(40))
    }
  }

  @Test func aSessionWithACacheStaysOnTheTimeline() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .text("a").delayed(by: .seconds(20)))
      let configuration = http.configuration
      configuration.urlCache = URLCache(memoryCapacity: 1_000, diskCapacity: 0, diskPath: nil)
      #expect(await URLSession(configuration: configuration).fetch("/a") == "200 a")
      #expect(sim.elapsed == .seconds(20))
    }
  }

  @Test func stubsFromOutsideWorkInsideASimulation() async {
    let http = HTTPStubs()
    let session = http.session
    http.stub(.any, with: [.text("in").delayed(by: .seconds(50)), .text("out")])
    await simulate { sim in
      #expect(await session.fetch("/a") == "200 in")
      let outside = try await sim.outside { await session.fetch("/a") }
      #expect(outside == "200 out")
      #expect(sim.elapsed == .seconds(50))
    }
    #expect(await session.fetch("/a") == "200 out")
  }

  @Test func chunksArriveAtTheBandwidth() async {
    await simulate { sim in
      let http = HTTPStubs()
      let reply = StubResponse.text("abcdefg").throttled(bytesPerSecond: 2, chunkSize: 3)
      http.stub(.any, with: reply.delayed(by: .seconds(1)))
      let times = Log<Duration>()
      let delegate = Delegate(onChunk: { _ in times.add(sim.elapsed) })
      let task = delegate.session(http.configuration).dataTask(with: url("/a"))
      #expect(await delegate.complete(task) == "200 abcdefg")
      #expect(delegate.chunks.entries.map(\.text) == ["abc", "def", "g"])
      #expect(times.entries == [.seconds(2.5), .seconds(4), .seconds(4.5)])
      #expect(task.countOfBytesReceived == 7)
    }
  }

  @Test func aDownloadReportsItsProgress() async {
    await simulate { _ in
      let http = HTTPStubs()
      http.stub(.any, with: .text("abcd").throttled(bytesPerSecond: 1, chunkSize: 2))
      let delegate = Delegate()
      let task = delegate.session(http.configuration).downloadTask(with: url("/a"))
      #expect(await delegate.complete(task) == "200 abcd")
      #expect(delegate.events.entries == ["wrote 2 of 4", "wrote 4 of 4"])
      #expect(task.progress.fractionCompleted == 1)
    }
  }

  @Test func aDroppedReplyDeliversItsStartAndThenFails() async throws {
    await simulate { _ in
      let http = HTTPStubs()
      http.stub(.any, with: .text("abcdef").dropped(afterBytes: 4))
      let delegate = Delegate()
      let task = delegate.session(http.configuration).dataTask(with: url("/a"))
      #expect(await delegate.complete(task) == failed(.networkConnectionLost))
      #expect(delegate.chunks.entries.map(\.text) == ["abcd"])
      #expect((task.error as? URLError)?.failingURL == url("/a"))
    }
  }

  @Test(
    arguments: [
      (nil, nil, 60), (nil, 10, 10), (0.25, 10, 0.25), (60, 10, 60), (90, nil, 90),
    ] as [(Double?, Double?, Double)])
  func theRequestsTimeoutComesBeforeTheSessions(_ own: Double?, _ session: Double?, _ end: Double)
    async
  {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .text("late").delayed(by: .seconds(100)))
      let configuration = http.configuration
      var request = URLRequest(url: url("/a"))
      if let own { request.timeoutInterval = own }
      if let session { configuration.timeoutIntervalForRequest = session }
      #expect(await URLSession(configuration: configuration).fetch(request) == failed(.timedOut))
      #expect(sim.elapsed == .seconds(end))
    }
  }

  @Test(arguments: [0, -1, .infinity, .nan, .greatestFiniteMagnitude] as [Double])
  func anOddTimeoutNeverFires(_ interval: Double) async {
    await simulate { _ in
      let http = HTTPStubs()
      http.stub(.any, with: .text("late").delayed(by: .seconds(1_000)))
      let request = URLRequest(url: url("/a"), timeoutInterval: interval)
      #expect(await http.session.fetch(request) == "200 late")
    }
  }

  @Test func eachChunkRestartsTheRequestTimeoutButNotTheResourceTimeout() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .text("0123456789").throttled(bytesPerSecond: 1))
      let configuration = http.configuration
      configuration.timeoutIntervalForRequest = 2
      #expect(await URLSession(configuration: configuration).fetch("/a") == "200 0123456789")
      configuration.timeoutIntervalForResource = 4.5
      #expect(await URLSession(configuration: configuration).fetch("/a") == failed(.timedOut))
      #expect(sim.elapsed == .seconds(14.5))
    }
  }

  @Test func aSuspendedTaskGetsNothingAndDoesNotTimeOut() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.any, with: .text("kept").delayed(by: .seconds(2)))
      let log = Log<String>()
      let task = http.session.dataTask(with: url("/a")) { log.add(outcome($0, $1, $2)) }
      task.resume()
      task.resume()
      await sim.advance(by: .seconds(1))
      task.suspend()
      await sim.advance(by: .seconds(100))
      #expect(log.entries == [])
      task.resume()
      await sim.settle()
      #expect(log.entries == ["200 kept"])
      #expect(http.requests.count == 1)
    }
  }

  @Test(arguments: Setting.allCases) func aSpyHoldsAReplyBack(_ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      let server = AsyncSpy<StubRequest, StubResponse>()
      http.stub(.get("/t/:id")) { try await server($0) }
      async let first = http.session.fetch("/t/1")
      let firstCall = try await server.nextCall(timeout: generous)
      async let second = http.session.fetch("/t/2")
      let secondCall = try await server.nextCall(timeout: generous)
      #expect(secondCall.arguments.pathParameters == ["id": "2"])
      secondCall.resume(returning: .text("two"))
      #expect(await second == "200 two")
      firstCall.resume(throwing: URLError(.notConnectedToInternet))
      #expect(await first == failed(.notConnectedToInternet))
    }
  }

  @Test func aTimeoutCancelsTheClosure() async {
    await simulate { sim in
      let http = HTTPStubs()
      let server = AsyncSpy<StubRequest, StubResponse>()
      http.stub(.any) { try await server($0) }
      async let result = http.session.fetch("/a")
      let call = try await server.nextCall()
      #expect(await result == failed(.timedOut))
      await sim.settle()
      #expect(call.isCancelled)
    }
  }
}
