#if os(Linux)
  import StillwaterHTTP
  import TestSupport
  import Testing

  /// Sessions that the app makes for itself.
  @Suite struct UnstubbedSessionTests {
    enum Call: CaseIterable {
      case async, handler, shared, ephemeral, download, contentsOfURL, ftp

      func make(to port: UInt16) async throws {
        let address = URL(string: "\(self == .ftp ? "ftp" : "http")://127.0.0.1:\(port)/notes")!
        let post = request("POST", address, body: "x")
        switch self {
        case .async, .ftp: _ = try await URLSession(configuration: .default).data(for: post)
        case .handler:
          URLSession(configuration: .default).dataTask(with: post) { _, _, _ in }.resume()
        case .shared: _ = try await URLSession.shared.data(for: post)
        case .ephemeral: _ = try await URLSession(configuration: .ephemeral).data(for: post)
        case .download: _ = try await URLSession.shared.download(from: address)
        case .contentsOfURL: _ = try Data(contentsOf: address)
        }
      }
    }

    @Test(arguments: Call.allCases) func aRequestIsStoppedAndNamed(_ call: Call) async throws {
      let listener = Descriptor.listener()
      defer { listener.close() }
      let port = listener.port
      let failure = try #require(await failure { _ in try await call.make(to: port) })
      #expect(failure.kind == .escaped)
      #expect(failure.text.contains(/(POST|GET) \w+:..127.0.0.1:\d+.notes was not sent/))
      #expect(
        failure.text.contains(/make\(to:\) UnstubbedSessionTests.swift:\d/), "\(failure.text)")
      #expect(listener.wait(for: POLLIN, milliseconds: 50) == "[]")
    }

    @Test func realWorkStillReachesTheServer() async throws {
      let server = try LoopbackServer()
      defer { server.stop() }
      await simulate { sim in
        let http = HTTPStubs()
        if Timeline.controlsDispatch { http.interceptAllSessions() }
        for session in [URLSession(configuration: .default), .shared] {
          let reply = try await sim.outside {
            await session.fetch(URLRequest(url: server.url("/a")))
          }
          #expect(reply == "200 real")
        }
      }
    }

    @Test func credentialsInAURLMeetAChallenge() async {
      let http = HTTPStubs()
      http.stub(.any, with: .status(401, headers: ["WWW-Authenticate": "Basic realm=a"]))
      http.stub(.any.headers(["Authorization": "Basic YW5uOnBAc3M="]), with: .text("in"))
      for (password, expected) in [("p%40ss", "200 in"), ("wrong", "401 ")] {
        let address = URL(string: "http://ann:\(password)@api.invalid/a")!
        #expect(await http.session.fetch(URLRequest(url: address)) == expected)
      }
      #expect(http.requests.count == 4)
    }

    #if INTERPOSED
      @Test func aTaskThatIsCancelledUnsentIsNoEscape() async {
        await simulate { _ in
          let session = URLSession(configuration: .default)
          let result = await session.fetchWithHandler(URLRequest(url: url("/a"))) { $0.cancel() }
          #expect(result == failed(.cancelled))
        }
      }

      @Test(arguments: 0..<4) func everySessionOfARunIsIntercepted(number: Int) async {
        let older = URLSession(configuration: .default)
        await explore(runs: 10) { sim in
          let http = HTTPStubs()
          http.interceptAllSessions()
          http.stub(.any, with: .text("\(number)", headers: ["Set-Cookie": "n=\(number)"]))
          http.stub(.get("/slow"), with: .silence)
          let configuration = URLSessionConfiguration.default
          configuration.httpAdditionalHeaders = ["X-App": "yes"]
          configuration.timeoutIntervalForRequest = 5
          let own = URLSession(configuration: configuration)
          for session in [own, older, .shared, URLSession(configuration: .ephemeral)] {
            #expect(await session.fetch("/a") == "200 \(number)")
          }
          #expect(http.requests.map { $0.headers["X-App"] } == ["yes", nil, nil, nil])
          #expect(
            http.requests.map { $0.headers["Cookie"] } == [nil, "n=\(number)", "n=\(number)", nil])
          #expect(await own.fetch("/slow") == failed(.timedOut))
          #expect(sim.elapsed == .seconds(5))
        }
        #expect(HTTPCookieStorage.shared.cookies(for: url("/a"))?.isEmpty != false)
      }

      @Test func manyRequestsNeedFewThreads() async {
        await simulate { _ in
          let http = HTTPStubs()
          http.stub(.any, with: .text("x"))
          await withTaskGroup(of: Void.self) { group in
            for _ in 0..<1_100 { group.addTask { _ = await http.session.fetch("/a") } }
          }
          #expect(http.requests.count == 1_100)
        }
      }

      @Test func aPendingRequestDoesNotKeepItsSession() async {
        let sessions = Log<WeakSession>()
        await explore(runs: 5, leftovers: .cancel) { sim in
          let http = HTTPStubs()
          http.stub(.any, with: .silence)
          http.session.dataTask(with: url("/poll")) { _, _, _ in }.resume()
          sessions.add(WeakSession(session: http.session))
          await sim.advance(by: .seconds(1))
        }
        #expect(
          !sessions.entries.isEmpty && sessions.entries.dropLast().allSatisfy { $0.session == nil })
      }

      private struct WeakSession {
        weak var session: URLSession?
      }
    #else
      @Test func interceptingAllSessionsNeedsInterposition() async {
        #expect(await failure { _ in HTTPStubs().interceptAllSessions() }?.kind == .misuse)
      }
    #endif
  }
#endif
