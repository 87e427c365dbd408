import StillwaterHTTP
import TestSupport
import Testing

@Suite struct StreamTests {
  private static func events(every seconds: Int, count: Int, thenThrowing error: (any Error)? = nil)
    -> AsyncThrowingStream<Data, any Error>
  {
    let sent = Log<Int>()
    return AsyncThrowingStream {
      guard sent.entries.count < count else { return try error.map { throw $0 } }
      if seconds > 0 { try await Simulation.current.clock.sleep(for: .seconds(seconds)) }
      sent.add(0)
      return Data("\(sent.entries.count);".utf8)
    }
  }

  @Test(arguments: Setting.allCases) func aHandlerGetsTheWholeBody(_ setting: Setting) async throws
  {
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.any) { _ in .stream(Self.events(every: 0, count: 3), status: 201) }
      let (data, response) = try await http.session.data(from: url("/a"))
      #expect(outcome(data, response, nil) == "201 1;2;3;")
      #expect(response.expectedContentLength == -1)
      #expect(await http.session.fetch(request("HEAD", url("/a"))) == "201 ")
    }
  }

  @Test func aDelegateGetsEachEventWhenItIsSent() async {
    await explore(runs: 20) { sim in
      let (http, delegate) = (HTTPStubs(), EventLog())
      let (events, source) = AsyncStream<Data>.makeStream()
      let wasEnded = Log<Bool>()
      source.onTermination = { _ in wasEnded.add(true) }
      http.stub(.any, with: .stream(events, headers: ["Content-Type": "text/event-stream"]))
      let session = URLSession(
        configuration: http.configuration, delegate: delegate, delegateQueue: nil)
      let task = session.dataTask(with: url("/events"))
      task.resume()
      for text in ["a", "b"] {
        await sim.advance(by: .seconds(50))
        source.yield(Data(text.utf8))
        await sim.settle()
        #expect(delegate.log.entries.last == text)
      }
      task.cancel()
      await sim.settle()
      #expect(wasEnded.entries == [true])
    }
  }

  @Test func eachChunkRestartsTheTimeout() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.get("/quick"), with: .stream(Self.events(every: 59, count: 3)))
      http.stub(.get("/slow"), with: .stream(Self.events(every: 61, count: 3)))
      #expect(await http.session.fetch("/quick") == "200 1;2;3;")
      #expect(await http.session.fetch("/slow") == failed(.timedOut))
      #expect(sim.elapsed == .seconds(3 * 59 + 60))
    }
  }

  @Test func aStreamMayBeThrottledAndDropped() async {
    await simulate { sim in
      let http = HTTPStubs()
      let endless = StubResponse.stream(Self.events(every: 0, count: .max))
      http.stub(.any, with: endless.throttled(bytesPerSecond: 1).dropped(afterBytes: 5))
      #expect(await http.session.fetch("/a") == failed(.networkConnectionLost))
      #expect(sim.elapsed == .seconds(5))
    }
  }

  @Test(arguments: [false, true]) func onlyAURLErrorMayEndIt(isURLError: Bool) async {
    let failure = await failure { _ in
      let http = HTTPStubs()
      let error: any Error = isURLError ? URLError(.dataNotAllowed) : Bug()
      http.stub(.any, with: .stream(Self.events(every: 0, count: 1, thenThrowing: error)))
      #expect(await http.session.fetch("/a") == failed(isURLError ? .dataNotAllowed : .unknown))
    }
    #expect(failure?.kind == (isURLError ? nil : .misuse))
  }

  private final class EventLog: NSObject, URLSessionDataDelegate {
    let log = Log<String>()

    func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
      log.add(data.text)
    }
  }
}
