import StillwaterHTTP
import TestSupport
import Testing

@Suite struct ParityTests {
  @Test(arguments: replies + requests + tasks + redirects + sessions)
  func theAppAndTheServerSeeTheSameAsOverARealSocket(_ scenario: Scenario) async throws {
    let server = try LoopbackServer(reply: scenario.reply)
    defer { server.stop() }
    let real = URLSessionConfiguration.ephemeral
    real.timeoutIntervalForRequest = 600
    #expect(
      try await scenario.app(.init(configuration: real, url: server.url)) == scenario.expected)
    let connectionCount = server.connectionCount

    for setting in Setting.allCases {
      try await setting.run {
        let http = HTTPStubs()
        http.stub(.any) { scenario.reply(Received($0)).stub }
        let seen = try await scenario.app(.init(configuration: http.configuration, url: server.url))
        #expect(seen == scenario.expected, "\(setting)")
        if !scenario.reply(Received(method: "", target: "", headers: [], body: Data())).isSilent {
          #expect(http.requests.map(Received.init) == server.received.entries, "\(setting)")
          #expect(server.connectionCount == connectionCount)
        }
      }
    }
  }

  static let replies: [Scenario] = [
    Scenario("a GET", sees: "200 hello", reply: { _ in Canned(body: "hello") }),
    Scenario("a 404", sees: "404 gone", reply: { _ in Canned(status: 404, body: "gone") }),
    Scenario("a 204", sees: "204 ", reply: { _ in Canned(status: 204, body: "unsent") }),
    Scenario("a 304", sees: "304 ", reply: { _ in Canned(status: 304, body: "unsent") }),
    Scenario("a HEAD", sees: "0 of 5") {
      let (data, response) = try await $0.session().data(for: $0.request("HEAD"))
      return "\(data.count) of \(response.expectedContentLength)"
    },
    Scenario("the response's fields", sees: "text/plain utf-8 5 a, b /a") { _ in
      Canned(headers: [("x-tag", "a"), ("x-tag", "b")], body: "hello")
    } app: {
      let (_, response) = try await $0.session().data(for: $0.request())
      return [
        response.mimeType, response.textEncodingName, "\(response.expectedContentLength)",
        response.header("X-Tag"), response.url?.path,
      ].map { $0 ?? "nil" }.joined(separator: " ")
    },
    Scenario("a large body", sees: "300000") { _ in
      Canned(body: String(repeating: "x", count: 300_000))
    } app: {
      "\(try await $0.session().data(for: $0.request()).0.count)"
    },
    Scenario("a body that is cut", sees: "error") { _ in
      Canned(body: "hello", cutAfter: 2)
    } app: {
      String(await $0.session().fetch($0.request()).prefix(5))
    },
    Scenario("a timeout", sees: failed(.timedOut)) { _ in
      Canned(isSilent: true)
    } app: {
      var request = $0.request()
      request.timeoutInterval = 1
      return await $0.session().fetch(request)
    },
  ]

  static let requests: [Scenario] = [
    Scenario("a query", sees: "200 hello") {
      await $0.session().fetch($0.request("GET", "/a%20b?q=x%26y&z"))
    },
    Scenario("a POST of JSON", sees: "200 hello") {
      let headers = ["Content-Type": "application/json", "X-Key": "1"]
      return await $0.session().fetch($0.request("POST", body: "{}", headers: headers))
    },
    Scenario("a POST with no type", sees: "200 hello") {
      await $0.session().fetch($0.request("POST", body: "a=1"))
    },
    Scenario("a body stream", sees: "200 hello") {
      var request = $0.request("PUT")
      request.httpBodyStream = InputStream(data: Data("flow".utf8))
      return await $0.session().fetch(request)
    },
    Scenario("a DELETE", sees: "200 hello") { await $0.session().fetch($0.request("DELETE")) },
    Scenario("an unknown scheme", sees: failed(.unsupportedURL)) {
      await $0.session().fetch(URLRequest(url: URL(string: "htp://api.invalid/a")!))
    },
  ]

  static let tasks: [Scenario] = [
    Scenario("a completion handler", sees: "200 hello") {
      await $0.session().fetchWithHandler($0.request())
    },
    Scenario("a delegate", sees: #"200 hello ["response 200"]"#) {
      let delegate = Delegate()
      let result = await delegate.complete($0.session(delegate).dataTask(with: $0.request()))
      return "\(result) \(delegate.events.entries)"
    },
    Scenario("the delegate of an async call", sees: #"hello hello ["response 200"]"#) {
      let delegate = Delegate()
      let session = $0.session()
      let (data, _) = try await session.data(for: $0.request(), delegate: delegate)
      // A handler runs after everything that is already on the delegate's queue.
      _ = await session.fetchWithHandler($0.request())
      return
        "\(data.text) \(Data(delegate.chunks.entries.joined()).text) \(delegate.events.entries)"
    },
    Scenario("an upload of data", sees: #"200 hello ["sent 2 of 2", "response 200"]"#) {
      let delegate = Delegate()
      let task = $0.session(delegate).uploadTask(with: $0.request("PUT"), from: Data("up".utf8))
      return "\(await delegate.complete(task)) \(delegate.events.entries)"
    },
    Scenario("an upload of a file", sees: "hello") {
      let file = try TemporaryFile("from a file")
      defer { withExtendedLifetime(file) {} }
      return try await $0.session().upload(for: $0.request("PUT"), fromFile: file.url).0.text
    },
    Scenario("an upload of the delegate's stream", sees: "200 hello") {
      let delegate = Delegate()
      let task = $0.session(delegate).uploadTask(withStreamedRequest: $0.request("PUT"))
      return await delegate.complete(task)
    },
    Scenario("an async download", sees: "200 hello") {
      let (file, response) = try await $0.session().download(for: $0.request())
      return outcome(takeDownload(file), response, nil)
    },
    Scenario("a download with a handler", sees: "200 hello") { app in
      await withCheckedContinuation { done in
        app.session().downloadTask(with: app.request()) {
          done.resume(returning: outcome(takeDownload($0), $1, $2))
        }.resume()
      }
    },
    Scenario("a download with a delegate", sees: "200 hello wrote 5 of 5") {
      let delegate = Delegate()
      let result = await delegate.complete($0.session(delegate).downloadTask(with: $0.request()))
      return "\(result) \(delegate.events.entries.last ?? "")"
    },
    Scenario("a cancel before resume", sees: failed(.cancelled)) {
      $0.configuration.urlCache = nil
      return await $0.session().fetchWithHandler($0.request()) { $0.cancel() }
    },
  ]

  static let redirects: [Scenario] =
    [301, 302, 303, 307, 308].map { status in
      Scenario(
        "a GET and a \(status)", sees: "200 GET /b?c=1",
        reply: Scenario.first(.redirect(status, to: "/b?c=1")))
    }
    + [(301, "GET"), (302, "GET"), (303, "GET"), (307, "POST"), (308, "POST")].map { status, next in
      Scenario(
        "a POST and a \(status)", sees: "200 \(next) /b",
        reply: Scenario.first(.redirect(status, to: "/b"))
      ) { await $0.session().fetch($0.request("POST")) }
    } + [
      Scenario(
        "a redirect loop", sees: failed(.httpTooManyRedirects),
        reply: { _ in .redirect(302, to: "/a") }),
      Scenario("a 302 with no location", sees: "302 ", reply: { _ in Canned(status: 302) }),
      Scenario(
        "a refused redirect", sees: #"302 moved ["redirect 302 to /b", "response 302"]"#,
        reply: Scenario.first(.redirect(302, to: "/b"))
      ) {
        let delegate = Delegate(redirect: { _ in nil })
        let result = await delegate.complete($0.session(delegate).dataTask(with: $0.request()))
        return "\(result) \(delegate.events.entries)"
      },
      Scenario(
        "the task after a redirect", sees: "/a /b /b",
        reply: Scenario.first(.redirect(302, to: "/b"))
      ) {
        let delegate = Delegate()
        let task = $0.session(delegate).dataTask(with: $0.request())
        _ = await delegate.complete(task)
        let urls = [task.originalRequest?.url, task.currentRequest?.url, task.response?.url]
        return urls.map { $0?.path ?? "nil" }.joined(separator: " ")
      },
    ]

  static let sessions: [Scenario] = [
    Scenario("additional headers", sees: "200 hello") {
      $0.configuration.httpAdditionalHeaders = ["X-App": "1", "X-Key": "session"]
      return await $0.session().fetch($0.request(headers: ["x-key": "request"]))
    },
    Scenario("cookies", sees: "200 a=1; b=2", reply: setsCookies, app: fetchTwice),
    Scenario("cookies that are not accepted", sees: "200 none", reply: setsCookies) {
      $0.configuration.httpCookieAcceptPolicy = .never
      return await fetchTwice($0)
    },
    Scenario("cookies that are not sent", sees: "200 none", reply: setsCookies) {
      $0.configuration.httpShouldSetCookies = false
      return await fetchTwice($0)
    },
    Scenario("a request that declines cookies", sees: "200 a=1; b=2", reply: setsCookies) {
      var request = $0.request()
      request.httpShouldHandleCookies = false
      let session = $0.session()
      _ = await session.fetch(request)
      return await session.fetch(request)
    },
    Scenario(
      "a secure cookie for another path", sees: "200 a=1",
      reply: {
        Canned(
          headers: [("Set-Cookie", "a=1; Path=/other; Secure")],
          body: $0.headers["cookie"] ?? "none")
      }, app: fetchTwice),
    Scenario(
      "credentials after a redirect to another host", sees: "200 Bearer x",
      reply: {
        $0.target == "/a"
          ? .redirect(302, to: $0.headers["x-next"] ?? "")
          : Canned(body: $0.headers["authorization"] ?? "none")
      },
      app: {
        let next = $0.url("/b").absoluteString.replacing("127.0.0.1", with: "localhost")
        let headers = ["Authorization": "Bearer x", "X-Next": next]
        return await $0.session().fetch($0.request(headers: headers))
      }),
    Scenario(
      "a cookie from a redirect", sees: "200 GET /b",
      reply: Scenario.first(.redirect(302, to: "/b", ("Set-Cookie", "id=7")))),
    Scenario(
      "a 401 for a token", sees: "401 no",
      reply: { _ in Canned(status: 401, headers: [("WWW-Authenticate", "Bearer")], body: "no") }),
    Scenario("a Basic challenge", sees: "200 in challenge vault after 0", reply: Scenario.guarded) {
      let delegate = Delegate.loggingIn("secret")
      let result = await $0.session(delegate).fetchWithHandler($0.request())
      return "\(result) \(delegate.events.text)"
    },
  ]

  @Sendable static func setsCookies(_ request: Received) -> Canned {
    let cookies = ["a=1; Path=/", "b=2; Expires=Fri, 01 Jan 2100 00:00:00 GMT"]
    return Canned(
      headers: cookies.map { ("Set-Cookie", $0) }, body: request.headers["cookie"] ?? "none")
  }

  @Sendable static func fetchTwice(_ app: Scenario.App) async -> String {
    let session = app.session()
    _ = await session.fetch(app.request())
    return await session.fetch(app.request())
  }
}
