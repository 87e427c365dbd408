#if canImport(FoundationNetworking)
  import StillwaterHTTP
  import TestSupport
  import Testing

  /// Where the stubs follow HTTP and a real session on Linux does not. These are some of the rows
  /// of the manual's table, which should lose one when a toolchain makes it fail.
  @Suite struct DifferenceTests {
    @Test(arguments: differences)
    func theStubsDifferAsDocumented(_ scenario: Scenario, overASocket: String) async throws {
      let server = try LoopbackServer(reply: scenario.reply)
      defer { server.stop() }
      #expect(
        try await scenario.app(.init(configuration: .ephemeral, url: server.url)) == overASocket)

      let http = HTTPStubs()
      http.stub(.any) { scenario.reply(Received($0)).stub }
      let seen = try await scenario.app(.init(configuration: http.configuration, url: server.url))
      #expect(seen == scenario.expected)
    }

    /// A server that gives `first` for `/x/a`, and elsewhere sends back what `part` picks.
    private static func echo(
      after first: Canned, _ part: @escaping @Sendable (Received) -> String?
    ) -> @Sendable (Received) -> Canned {
      { $0.target == "/x/a" ? first : Canned(body: part($0) ?? "none") }
    }

    static let differences: [(Scenario, String)] = [
      (
        Scenario(
          "a body after a 307", sees: "200 x",
          reply: echo(after: .redirect(307, to: "/b")) { $0.body }
        ) { await $0.session().fetch($0.request("POST", "/x/a", body: "x")) }, "200 "
      ),
      (
        Scenario(
          "a relative location", sees: "200 /x/b",
          reply: echo(after: .redirect(302, to: "b")) { $0.target }
        ) { await $0.session().fetch($0.request("GET", "/x/a")) }, "200 /b"
      ),
      (
        Scenario(
          "a 303 to a HEAD", sees: "200 ",
          reply: echo(after: .redirect(303, to: "/b")) { $0.method }
        ) { await $0.session().fetch($0.request("HEAD", "/x/a")) }, "200 GET"
      ),
      (
        Scenario(
          "the type of a dropped body", sees: "200 none",
          reply: echo(after: .redirect(303, to: "/b")) { $0.headers["content-type"] }
        ) {
          await $0.session().fetch(
            $0.request("POST", "/x/a", body: "x", headers: ["Content-Type": "a/b"]))
        }, "200 a/b"
      ),
      (
        Scenario(
          "a redirect's cookie, with a delegate", sees: "200 id=7",
          reply: echo(after: .redirect(302, to: "/b", ("Set-Cookie", "id=7"))) {
            $0.headers["cookie"]
          }
        ) { await $0.session(Delegate()).fetch($0.request("GET", "/x/a")) }, "200 none"
      ),
      (
        Scenario("a challenge that a data delegate meets", sees: "200 in", reply: Scenario.guarded)
        {
          let delegate = Delegate.loggingIn("secret")
          return await delegate.complete($0.session(delegate).dataTask(with: $0.request()))
        }, "200 noin"
      ),
      (
        Scenario("the count of bytes received", sees: "5") {
          let delegate = Delegate()
          let task = $0.session(delegate).dataTask(with: $0.request())
          _ = await delegate.complete(task)
          return "\(task.countOfBytesReceived)"
        }, "0"
      ),
    ]
  }
#endif
