import StillwaterHTTP
import TestSupport
import Testing

@Suite struct HARTests {
  private static func entry(_ path: String, _ response: String, method: String = "GET") -> String {
    let address = path.hasPrefix("/") ? url(path).absoluteString : path
    return
      #"{"request": {"method": "\#(method)", "url": "\#(address)"},\#n"response": \#(response)}"#
  }

  private static func har(_ entries: String...) -> String {
    #"{"log": {"version": "1.2", "entries": [\#n\#(entries.joined(separator: ",\n"))\#n]}}"#
  }

  private func load(_ bytes: Data) throws -> HTTPStubs {
    let http = HTTPStubs()
    try TemporaryFile(bytes).use { try http.load(har: $0) }
    return http
  }

  private func load(_ text: String) throws -> HTTPStubs {
    try load(Data(text.utf8))
  }

  static let plain = har(entry("/a", #"{"status": 200, "content": {"text": "café>?"}}"#))

  static let spellings: [Data] =
    [
      plain, "\u{FEFF}" + plain, plain.replacing("\n", with: "\r\n"), " \n\t" + plain + "\n\n",
      plain.replacing("200", with: #""200""#), plain.replacing("200", with: "200.0"),
      plain.replacing(
        "200", with: #"200, "headers": [{"name": "a=1; Expires=Wed, 30 Sep 2099 12"}]"#),
      plain.replacing("200", with: "304"),
      plain.replacing("GET", with: "get"), plain.replacing("é", with: #"\u00e9"#),
      har(
        entry("/a", #"{"content": {"size": -1, "text": "café>?"}, "headers": null, "status": 200}"#)
      ),
      har(
        entry("/a", #"{"status": 200, "content": {"text": "Y2Fmw6k+Pw==", "encoding": "base64"}}"#)),
      har(
        entry(
          "/a", #"{"status": 200, "content": {"text": "Y2Fm\nw6k+Pw==", "encoding": "BASE64"}}"#)),
    ].map { Data($0.utf8) } + [.utf16, .utf16BigEndian].map { plain.data(using: $0)! }

  @Test(arguments: spellings.indices) func everySpellingLoadsTheSame(_ index: Int) async throws {
    #expect(try await load(Self.spellings[index]).session.fetch("/a") == "200 café>?")
  }

  @Test func entriesForOneURLReplyInOrder() async throws {
    let http = try load(
      Self.har(
        Self.entry("/a?x=1&y=2", #"{"status": 0, "content": {}}"#),
        Self.entry("/a", #"{"status": 404}"#),
        Self.entry("/a?y=2&x=1", #"{"status": 0, "_error": "net::ERR_CONNECTION_TIMED_OUT"}"#),
        Self.entry("/a?x=1&y=2", #"{"status": 201}"#, method: "POST"),
        Self.entry("data:text/plain,a", #"{"status": 200}"#),
        Self.entry("wss://api.invalid/a", #"{"status": 101}"#),
        Self.entry("/a?x=1&y=2", #"{"status": 200, "content": {"text": "up"}}"#),
        Self.entry("/:unused", #"{"status": 200}"#)))
    var seen: [String] = []
    for _ in 1...4 { seen.append(await http.session.fetch("/a?x=1&y=2")) }
    #expect(seen == [failed(.networkConnectionLost), failed(.timedOut), "200 up", "200 up"])
    #expect(await http.session.fetch("/a") == "404 ")
    #expect(await http.session.fetch(request("POST", url("/a?x=1&y=2"))) == "201 ")
    http.expectAllStubsUsed()
  }

  @Test func entriesReplyInTheOrderOfTheirTimes() async throws {
    let timed = { (time: String, status: Int) in
      Self.entry("/a", #"{"status": \#(status)}, "startedDateTime": "2026-01-01T\#(time)""#)
    }
    let http = try load(
      Self.har(timed("10:00:01Z", 203), timed("12:00:00.5+02:00", 202), timed("10:00:00.25Z", 201)))
    for status in 201...203 { #expect(await http.session.fetch("/a") == "\(status) ") }
  }

  @Test func aRevalidatedEntryIsA304OnlyForAConditionalRequest() async throws {
    let http = try load(Self.plain.replacing("200", with: "304"))
    let conditional = request("GET", url("/a"), headers: ["If-None-Match": "v1"])
    #expect(await http.session.fetch(conditional) == "304 ")
  }

  @Test func aURLThatIsEncodedInPartMatches() async throws {
    let http = try load(
      Self.har(Self.entry("http://api.invalid/a|b/%C3%A9?x[]=1%202&y={}", #"{"status": 201}"#)))
    #expect(await http.session.fetch("/a%7Cb/%C3%A9?x%5B%5D=1%202&y=%7B%7D") == "201 ")
  }

  @Test(arguments: [
    #""size": 12"#, #""comment": "Response bodies are not included.""#, #""size": 0"#,
  ])
  func anOmittedBodyFailsTheRequestThatNeedsIt(mark: String) async {
    let failure = await failure { _ in
      let http = try load(Self.har(Self.entry("/a", #"{"status": 200, "content": {\#(mark)}}"#)))
      _ = await http.session.fetch("/a")
    }
    #expect(failure?.kind == (mark == #""size": 0"# ? nil : .misuse))
    #expect(failure?.text.contains("leaves out the body for GET") != false)
  }

  @Test(arguments: [
    (#""content": {"size": 4, "text": "abcd"}"#, "200 abcd"),
    (#""content": {"size": 7, "text": "abcd"}, "_error": null"#, "200 abcd"),
    (
      #""content": {"size": 10, "text": "abcd", "mimeType": "text/plain; charset=utf-16"}"#,
      "200 abcd"
    ),
    (#""content": {"size": 5000, "text": "abcd"}"#, nil),
    (#""content": {"text": "abcd"}, "headers": [{"name": "content-length", "value": 5000}]"#, nil),
    (#""_error": "net::ERR_INCOMPLETE_CHUNKED_ENCODING""#, failed(.networkConnectionLost)),
    (#""content": {"text": "ab"}, "_failureText": "net::ERR_TIMED_OUT""#, failed(.timedOut)),
  ])
  func onlyAWholeReplyIsASuccess(fields: String, expected: String?) async {
    let failure = await failure { _ in
      let http = try load(Self.har(Self.entry("/a", #"{"status": 200, \#(fields)}"#)))
      let result = await http.session.fetch("/a")
      #expect(result == expected ?? failed(.resourceUnavailable))
    }
    #expect(failure?.kind == (expected == nil ? .misuse : nil))
    #expect(failure?.text.contains("has only 4 of the 5000 bytes") != false)
  }

  @Test(arguments: [
    (#""text": "NAME""#, "NAME", "text/plain"),
    (#""text": "{\"a\": 1, \"user\": \"NAME\"}""#, #"{"user":"NAME","a":1.0}"#, "application/json"),
    (#""text": "a=1+2&user=NAME""#, "user=NAME&a=1%202", "application/x-www-form-urlencoded"),
    (
      #""params": [{"name": "user", "value": "NAME"}]"#, "user=NAME",
      "application/x-www-form-urlencoded"
    ),
    (
      #""text": "--OLD\nNAME\n--OLD--""#, "--NEW\nNAME\n--NEW--",
      "multipart/form-data; boundary=OLD"
    ),
  ])
  func entriesForOneURLAreToldApartByTheirBodies(recorded: String, sent: String, type: String) async
  {
    let entry = { (name: String, reply: String) in
      Self.entry("/a", #"{"status": 200, "content": {"text": "\#(reply)"}}"#, method: "POST")
        .replacing(
          #""url""#,
          with:
            #""postData": {"mimeType": "\#(type)", \#(recorded.replacing("NAME", with: name))}, "url""#
        )
    }
    let post = { (name: String) in
      request(
        "POST", url("/a"), body: sent.replacing("NAME", with: name),
        headers: ["Content-Type": type.replacing("OLD", with: "NEW")])
    }
    var replies: [String] = []
    let failure = await failure { _ in
      let alone = try load(Self.har(entry("ann", "any")))
      replies.append(await alone.session.fetch(post("cy")))
      let http = try load(Self.har(entry("ann", "a1"), entry("bob", "b"), entry("ann", "a2")))
      for name in ["bob", "ann", "ann", "cy"] {
        replies.append(await http.session.fetch(post(name)))
      }
    }
    #expect(replies.prefix(4) == ["200 any", "200 b", "200 a1", "200 a2"])
    #expect(failure?.text.contains("cy") == true)
  }

  @Test func headersAreThoseOfADecodedBody() async throws {
    let http = try load(
      Self.har(
        Self.entry(
          "/old",
          """
          {"status": 302, "redirectURL": "/new",
           "headers": [{"name": "set-cookie", "value": "a=1\\nb=2"}]}
          """),
        Self.entry(
          "/new",
          """
          {"status": 200, "content": {"mimeType": "text/html; charset=ISO-8859-1", "text": "é"},
           "headers": [{"name": ":status", "value": "200"}, {"name": "content-length", "value": 40},
                       {"name": "content-encoding", "value": "br"}]}
          """)))
    let (data, response) = try await http.session.data(from: url("/old"))
    #expect(data.text == "é")
    #expect(
      (response as? HTTPURLResponse)?.allHeaderFields as? [String: String] == [
        "Content-Type": "text/html; charset=utf-8", "Content-Length": "2",
      ])
    #expect(http.requests.last?.headers["Cookie"] == "a=1; b=2")
  }

  @Test(
    arguments: [
      (" \n", nil, "empty"),
      ("{}", "the top level", "not a HAR file"),
      (plain.replacing(#""status":"#, with: "status:"), nil, "not valid JSON"),
      (String(plain.dropLast(9)), nil, "not valid JSON"),
      (plain.replacing("GET", with: "GET."), "log.entries[0].request.method", "not an HTTP method"),
      (har(), "log.entries", "no request"),
      (har(#"{"request": {"method": "GET"}}"#), "log.entries[0].request", #""url" is missing"#),
      (plain.replacing("200", with: "20"), "log.entries[0].response.status", "not an HTTP status"),
      (plain.replacing("200", with: #""OK""#), "log.entries[0].response.status", "not a status"),
      (
        plain.replacing(#""text""#, with: #""encoding": "base64", "text""#),
        "log.entries[0].response.content.text", "not valid base64"
      ),
      (
        plain.replacing(#""text""#, with: #""encoding": "hex", "text""#),
        "log.entries[0].response.content.encoding", "is not known"
      ),
    ] as [(String, String?, String)])
  func aBadFileGetsItsPlaceAndCause(_ text: String, _ place: String?, _ cause: String) {
    let error = #expect(throws: StubFileError.self) { try load(text) }
    #expect(error?.place == place)
    #expect(error?.cause.contains(cause) == true)
  }

  @Test func aFileInLatin1IsRefused() throws {
    let bytes = try #require(Self.plain.data(using: .isoLatin1))
    let error = #expect(throws: StubFileError.self) { try load(bytes) }
    #expect(error?.cause.contains("UTF-8") == true)
  }

  @Test func cutAndMutatedInputLoadsOrIsRefusedInWords() throws {
    var random = Mutator(seed: 1)
    var refusedCount = 0
    for _ in 0..<500 {
      do {
        _ = try load(random.damage(Self.spellings.randomElement(using: &random)!))
      } catch let error as StubFileError {
        refusedCount += 1
        #expect(!error.cause.isEmpty)
      }
    }
    #expect((1..<500).contains(refusedCount))
  }
}
