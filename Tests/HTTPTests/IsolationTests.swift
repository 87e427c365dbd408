import StillwaterHTTP
import TestSupport
import Testing

@Suite struct IsolationTests {
  init() { allowManyOpenFiles() }

  @Test(arguments: 0..<500, Setting.allCases)
  func parallelTestsWithOneURLNeverCross(_ number: Int, _ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      let cookie = ["Set-Cookie": "test\(number)=1"]
      http.stub(
        .get("/same"), with: .text("\(number)", headers: cookie).delayed(by: .milliseconds(1)))
      let usesShared = setting == .simulated && number.isMultiple(of: 2)
      if usesShared { http.interceptSharedSession() }
      let session = usesShared ? URLSession.shared : http.session
      #expect(await session.fetch("/same") == "200 \(number)")
      #expect(await session.fetchWithHandler(URLRequest(url: url("/same"))) == "200 \(number)")
      #expect(http.requests.map { $0.headers["Cookie"] } == [nil, "test\(number)=1"])
    }
  }

  @Test func theSharedSessionStaysRealForOthersDuringAClaim() async throws {
    let server = try LoopbackServer()
    defer { server.stop() }
    let get = URLRequest(url: server.url("/a"))
    await simulate { sim in
      let http = HTTPStubs()
      http.interceptSharedSession()
      http.stub(.any, with: .text("stub"))
      let other = try await sim.outside {
        await Task.detached { await URLSession.shared.fetchWithHandler(get) }.value
      }
      #expect(other == "200 real")
      #expect(await URLSession.shared.fetchWithHandler(get) == "200 stub")
      #expect(try await sim.outside { await URLSession.shared.fetchWithHandler(get) } == "200 stub")
    }
    #expect(await URLSession.shared.fetchWithHandler(get) == "200 real")
    #expect(server.connectionCount == 2)
  }

  @Test func aRequestFromAHandlerOfTheSharedSessionIsIntercepted() async {
    await simulate { sim in
      let http = HTTPStubs()
      http.interceptSharedSession()
      http.stub(.any, with: .status(200).delayed(by: .seconds(1)))
      await withCheckedContinuation { done in
        URLSession.shared.dataTask(with: url("/a")) { _, _, _ in
          URLSession.shared.dataTask(with: url("/b")) { _, _, _ in done.resume() }.resume()
        }.resume()
      }
      #expect(http.requests.map(\.url.path) == ["/a", "/b"])
      #expect(sim.elapsed == .seconds(2))
    }
  }

  #if INTERPOSED
    @Test func aRunStuckInAHandlerDoesNotBlockTheSharedSession() async throws {
      let server = try LoopbackServer()
      defer { server.stop() }
      let failure = await failure { _ in
        let http = HTTPStubs()
        http.interceptSharedSession()
        http.stub(.any, with: .status(200))
        await withUnsafeContinuation { done in
          URLSession.shared.dataTask(with: url("/a")) { _, _, _ in
            DispatchSemaphore(value: 0).wait()
            done.resume()
          }.resume()
        }
      }
      #expect(failure?.kind == .deadlock)
      let get = URLRequest(url: server.url("/a"))
      #expect(await URLSession.shared.fetchWithHandler(get) == "200 real")
    }
  #endif

  @Test func nothingReachesAListener() async throws {
    let server = try LoopbackServer()
    defer { server.stop() }
    let target = server.url("/a")
    await withKnownIssue {
      let http = HTTPStubs()
      http.stub(.get("/away"), with: .redirect(to: target))
      #expect(await http.session.fetch(URLRequest(url: target)) == failed(.resourceUnavailable))
      #expect(await http.session.fetch("/away") == failed(.resourceUnavailable))
      let ftp = URL(string: target.absoluteString.replacing("http", with: "ftp"))!
      #expect(await http.session.fetch(URLRequest(url: ftp)) == failed(.unsupportedURL))
      let socket = URL(string: target.absoluteString.replacing("http", with: "ws"))!
      let task = http.session.webSocketTask(with: socket)
      task.resume()
      await #expect(throws: URLError.self) { try await task.receive() }
    } matching: {
      $0.description.contains("No stub matches") || $0.description.contains("answers only HTTP")
    }
    // The server takes connections in turn, so it has counted any that came before this one.
    #expect(await URLSession.shared.fetch(URLRequest(url: target)) == "200 real")
    #expect(server.connectionCount == 1)
  }
}
