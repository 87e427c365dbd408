import StillwaterHTTP
import TestSupport
import Testing

/// The ways in which FoundationNetworking fails a plain `URLProtocol`.
@Suite struct FoundationTrapTests {
  @Test(arguments: Setting.allCases) func aHandlerGetsEveryChunk(_ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.any, with: .text("abcdef").throttled(bytesPerSecond: 10_000, chunkSize: 2))
      #expect(await http.session.fetch("/a") == "200 abcdef")
      #expect(await http.session.fetchWithHandler(URLRequest(url: url("/a"))) == "200 abcdef")
    }
  }

  @Test(arguments: Setting.allCases) func anUploadHasItsBody(_ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.any, with: .status(201))
      let bytes = Data((0..<100_000).map { UInt8(truncatingIfNeeded: $0) })
      let file = try TemporaryFile(bytes)
      let put = request("PUT", url("/a"))
      _ = try await http.session.upload(for: put, from: bytes)
      _ = try await http.session.upload(for: put, fromFile: file.url)
      #expect(http.requests.map(\.body) == [bytes, bytes])
      let error = await #expect(throws: URLError.self) {
        try await http.session.upload(for: put, fromFile: file.url.appendingPathExtension("gone"))
      }
      #expect(error?.code == .fileDoesNotExist)
    }
  }

  @Test(arguments: Setting.allCases) func anEmptyDownloadHasAFile(_ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.any, with: .status(204))
      let (file, _) = try await http.session.download(from: url("/a"))
      #expect(takeDownload(file) == Data())
    }
  }

  @Test(arguments: [
    (301, "POST", "GET "), (302, "POST", "GET "), (303, "PUT", "GET "), (301, "PUT", "PUT x"),
    (307, "POST", "POST x"), (308, "PUT", "PUT x"),
  ])
  func aRedirectKeepsOrDropsTheBody(_ status: Int, _ method: String, _ next: String) async throws {
    let http = HTTPStubs()
    http.stub(.any, with: .redirect(to: URL(string: "../c/d")!, status: status))
    http.stub(.init(method: nil, "/c/d")) { .text("\($0.method) \($0.body.text)") }
    let start = request(method, url("/a/b"))
    #expect(try await http.session.upload(for: start, from: Data("x".utf8)).0.text == next)
  }

  @Test func aRedirectCarriesOnlyTheNewHostsCookies() async {
    let http = HTTPStubs()
    http.stub(.any) { .text($0.headers["Cookie"] ?? "none") }
    http.stub(.get("/in"), with: .redirect(to: url("/me")).addingHeader("set-cookie", "id=7"))
    http.stub(.get("/away"), with: .redirect(to: URL(string: "http://other.invalid/me")!))
    #expect(await Delegate().session(http.configuration).fetch("/in") == "200 id=7")
    #expect(await http.session.fetch("/me") == "200 id=7")
    #expect(await http.session.fetch("/away") == "200 none")
  }

  @Test func aTimeoutFiresInRealTime() async {
    let http = HTTPStubs()
    http.stub(.any, with: .silence)
    let request = URLRequest(url: url("/a"), timeoutInterval: 0.01)
    #expect(await http.session.fetch(request) == failed(.timedOut))
  }

  @Test(arguments: Setting.allCases) func aChallengeStaysInTheStubs(_ setting: Setting) async throws
  {
    let server = try LoopbackServer()
    defer { server.stop() }
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.any) { Scenario.guarded(Received($0)).stub }
      let get = URLRequest(url: server.url("/a"))
      func fetch(_ delegate: Delegate) async -> String {
        await delegate.session(http.configuration).fetch(get)
      }

      let (_, response) = try await http.session.data(for: get)
      #expect(response.url == get.url)
      #expect(response.header("WWW-Authenticate") == #"Basic realm="vault""#)
      #expect(await http.session.fetchWithHandler(get) == "401 no")
      #expect(await fetch(Delegate()) == "401 no")
      #expect(await fetch(Delegate(challenge: { _ in (.useCredential, nil) })) == "401 no")
      let refusing = Delegate(challenge: { _ in (.cancelAuthenticationChallenge, nil) })
      #expect(await fetch(refusing) == failed(.cancelled))
      #expect(await fetch(.loggingIn("wrong")) == "401 no")
      #expect(await fetch(.loggingIn("secret")) == "200 in")

      let space = URLProtectionSpace(
        host: "127.0.0.1", port: get.url?.port ?? 0, protocol: "http", realm: "vault",
        authenticationMethod: NSURLAuthenticationMethodHTTPBasic)
      let stored = URLCredential(user: "ann", password: "secret", persistence: .forSession)
      http.configuration.urlCredentialStorage?.set(stored, for: space)
      #expect(await http.session.fetch(get) == "200 in")
    }
    #expect(server.connectionCount == 0)
  }

  @Test func cancelsThatRaceRealRepliesEndEachTaskOnce() async {
    let http = HTTPStubs()
    http.stub(.any, with: .text("ab").throttled(bytesPerSecond: 100_000, chunkSize: 1))
    let results = await withTaskGroup(of: String.self) { group in
      for index in 0..<300 {
        group.addTask {
          await http.session.fetchWithHandler(URLRequest(url: url("/a"))) { task in
            task.resume()
            DispatchQueue.global().asyncAfter(deadline: .now() + .microseconds(index * 20)) {
              task.cancel()
            }
          }
        }
      }
      return await group.reduce(into: []) { $0.append($1) }
    }
    #expect(results.count == 300)
    #expect(Set(results).isSubset(of: ["200 ab", failed(.cancelled)]))
  }

  @Test func cancelsThatRaceAsyncCallsNeverDeadlock() async {
    let http = HTTPStubs()
    http.stub(.any, with: .text("ab"))
    var results: Set<String> = []
    for index in 0..<200 {
      let task = Task { await http.session.fetch("/a") }
      DispatchQueue.global().asyncAfter(deadline: .now() + .microseconds(index * 3)) {
        task.cancel()
      }
      results.insert(await task.value)
    }
    #expect(results.isSubset(of: ["200 ab", failed(.cancelled)]))
  }

  @Test(arguments: Setting.allCases) func eachWayToCancel(_ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.get("/never"), with: .silence)
      http.stub(.get("/now"), with: .text("abc"))
      let never = URLRequest(url: url("/never"))
      let atOnce = await http.session.fetchWithHandler(never) {
        $0.resume()
        $0.cancel()
        $0.cancel()
      }
      #expect(atOnce == failed(.cancelled))

      for delegate in [Delegate(onResponse: { $0.cancel() }), Delegate(onChunk: { $0.cancel() })] {
        let task = delegate.session(http.configuration).dataTask(with: url("/now"))
        #expect(await delegate.complete(task) == failed(.cancelled))
      }

      let session = URLSession(configuration: http.configuration)
      let invalidated = await session.fetchWithHandler(never) {
        $0.resume()
        session.invalidateAndCancel()
      }
      #expect(invalidated == failed(.cancelled))
    }
  }

  @Test(arguments: Setting.allCases) func noResponseIsAnError(_ setting: Setting) async throws {
    try await setting.run {
      let http = HTTPStubs()
      http.stub(.any, with: .failure(URLError(.zeroByteResource)))
      #expect(await http.session.fetch("/a") == failed(.zeroByteResource))
      await #expect(throws: URLError.self) { try await http.session.download(from: url("/a")) }
    }
  }

  @Test func additionalHeadersAreMatchedAndDoNotUpsetRouting() async {
    let http = HTTPStubs()
    http.stub(.get("/a").headers(["authorization": "Bearer 1"]), with: .text("in"))
    let configuration = http.configuration
    configuration.httpAdditionalHeaders = ["Authorization": "Bearer 1"]
    configuration.httpCookieStorage = nil
    #expect(await URLSession(configuration: configuration).fetch("/a") == "200 in")
    #expect(http.configuration.httpAdditionalHeaders == nil)
  }

  @Test func theSharedSessionCanBeInterceptedAfterItExists() async {
    _ = URLSession.shared
    await simulate { sim in
      let http = HTTPStubs()
      http.interceptSharedSession()
      http.stub(.any, with: .text("stub").delayed(by: .seconds(3)))
      #expect(await URLSession.shared.fetch("/a") == "200 stub")
      #expect(sim.elapsed == .seconds(3))
    }
  }

  @Test func requestsThatARealSessionRefusesAreRefused() async {
    let http = HTTPStubs()
    let get = request("GET", url("/a"), body: "x")
    #expect(await http.session.fetch(get) == failed(.dataLengthExceedsMaximum))
    #expect(await http.session.fetch(request("GET", URL(string: "http:///a")!)) == failed(.badURL))
    #expect(await http.session.fetch(request("GET", URL(string: "a")!)) == failed(.unsupportedURL))
    #expect(http.requests.isEmpty)
  }

  @Test func aSessionKeepsItsStubsAlive() async {
    func makeSession() -> URLSession {
      let http = HTTPStubs()
      http.stub(.any, with: .text("alive"))
      return http.session
    }
    #expect(await makeSession().fetch("/a") == "200 alive")
  }
}
