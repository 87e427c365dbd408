import StillwaterHTTP
import TestSupport
import Testing

@Suite struct CurlOutputTests {
  private static let plain = """
    HTTP/1.1 201 Created
    Content-Type: application/json
    X-Tag: a
    X-Tag: b

    {"name":"café"}
    """

  private func replay(_ bytes: Data, method: String = "GET") async throws -> (Data, URLResponse) {
    let http = HTTPStubs()
    let response = try TemporaryFile(bytes).use(StubResponse.recorded)
    ignoringWarnings { http.stub(.any, with: response) }
    return try await http.session.data(for: request(method, url("/a")))
  }

  private static func adding(_ header: String) -> String {
    plain.replacing("X-Tag: a", with: "\(header)\nX-Tag: a")
  }

  private static func chunked(ending: String) -> String {
    adding("Transfer-Encoding: chunked").replacing(
      #"{"name":"café"}"#, with: "8\r\n{\"name\":\r\n8\r\n\"café\"}\r\n0\r\n" + ending)
  }

  static let spellings: [Data] =
    [
      plain,
      plain.replacing("\n", with: "\r\n"),
      plain.replacing("\n", with: "\r"),
      plain.replacing("\n", with: "\r\r\n"),
      plain.replacing("\n\n", with: " \t\n  \n"),
      "\u{FEFF}" + plain,
      "\n\n" + plain,
      plain.replacing("HTTP/1.1 201 Created", with: "HTTP/2 201 "),
      plain.replacing("HTTP/1.1 201 Created", with: "HTTP/3 201"),
      plain.replacing("Content-Type: ", with: "content-type:").replacing(
        "X-Tag: b", with: "x-tag: b"),
      plain.replacing("a\nX-Tag: b", with: "a,\n\tb"),
      "HTTP/1.1 100 Continue\r\n\r\n" + plain,
      "HTTP/2 103\nlink: </a.css>\n\n" + plain,
      "HTTP/1.1 200 Connection established\r\nProxy-Agent: p\r\n\r\n" + plain,
      "HTTP/1.1 407 Auth\nContent-Length: 90\n\nHTTP/1.0 200 OK\n\n" + plain,
      "HTTP/2 301\nlocation: /b\ncontent-length: 162\n\nHTTP/2 302\nlocation: /c\n\n" + plain,
      "HTTP/1.1 302 Found\nLocation: /b\nContent-Length: 5\n\nmoved\n" + plain,
      "HTTP/1.1 503 Busy\r\nContent-Length: 4\r\n\r\nbusy" + plain,
      "HTTP/2 429\ncontent-type: text/plain\n\nuse HTTP/2 laterHTTP/2 502\nvia: a\n\n" + plain,
      "HTTP/1.1 500 Oops\nContent-Length: 4\n\n" + plain,
      adding("Transfer-Encoding: chunked"),
      adding("Content-Encoding: gzip"),
      adding("content-encoding: br"),
      chunked(ending: "\r\n"),
      chunked(ending: "\r\n\n"), chunked(ending: ""), chunked(ending: "X-Sum: 1\r\n"),
      chunked(ending: "X-Sum: 1\r\n\r\nX-Sum: 1\r\n"),
    ].map { Data($0.utf8) }
    + [.utf16, .utf32].map { plain.data(using: $0)! }

  @Test(arguments: spellings.indices) func everySpellingLoadsTheSame(_ index: Int) async throws {
    let (data, response) = try await replay(Self.spellings[index])
    #expect(outcome(data, response, nil) == #"201 {"name":"café"}"#)
    #expect(response.mimeType == "application/json")
    #expect(response.expectedContentLength == 16)
    #expect(response.header("X-Tag") == "a, b")
    #expect((response as? HTTPURLResponse)?.allHeaderFields.count == 3)
  }

  @Test(arguments: [
    Data([0x0A, 0x0D, 0x0A, 0x0D, 0x0A, 0xEF, 0xBB, 0xBF] + (0...255) + [0x0D, 0x0A]),
    Data("HTTP/1.1 404 Not Found\r\n\r\nquoted".utf8), Data("0".utf8), Data(),
  ])
  func aBodyIsKeptByteForByte(_ body: Data) async throws {
    let head = "HTTP/1.1 200 OK\r\nContent-Type: a/b\r\nTransfer-Encoding: chunked\r\n\r\n"
    let (data, response) = try await replay(Data(head.utf8) + body)
    #expect(data == body)
    #expect(response.status == 200)
  }

  @Test func aReplyToHeadKeepsItsLength() async throws {
    let file = Data("HTTP/2 200\ncontent-length: 70\n\n".utf8)
    #expect(try await replay(file, method: "HEAD").1.expectedContentLength == 70)
    #expect(try await replay(file).1.expectedContentLength == 0)
  }

  @Test(.enabled(if: isSwift63OrLater), arguments: [3, 16, 9_999])
  func aWrongLengthLoadsWithOneWarning(length: Int) async throws {
    let file = try TemporaryFile(Self.adding("Content-Length: \(length)"))
    let (http, response) = (HTTPStubs(), try file.use(StubResponse.recorded))
    let warnings = ignoringWarnings { for _ in 1...2 { http.stub(.any, with: response) } }
    #expect(warnings.count == (length == 16 ? 0 : 1))
    #expect(
      warnings.allSatisfy { $0.contains("has 16 bytes, but its Content-Length is \(length)") })
    #expect(await http.session.fetch("/a") == #"201 {"name":"café"}"#)
  }

  @Test func aLatin1HeaderIsRead() async throws {
    let file = try #require("HTTP/1.1 204 None\nX-Name: café".data(using: .isoLatin1))
    #expect(try await replay(file).1.header("X-Name") == "café")
  }

  @Test(
    arguments: [
      (Data(), nil, "empty"),
      (Data("\n{\"a\": 1}".utf8), "line 2", "curl -si"),
      (Data("HTTP/1.1 OK\n\n".utf8), "line 1", "three-digit"),
      (Data("HTTP/1.1 200 OK\nA: b\n{\"a\": 1}".utf8), "line 3", "A blank line must come before"),
      (Data("HTTP/1.1 200 OK\nContent-Length: 12".utf8), "line 2", "cut short"),
      (Data("HTTP/1.1 100 Continue\n\n".utf8), "line 2", "No final reply"),
      (
        Data("HTTP/2 200\ncontent-encoding: gzip\n\n".utf8) + [0x1F, 0x8B], "line 4", "--compressed"
      ),
      (
        Data("HTTP/2 200\ncontent-encoding: deflate\n\n".utf8) + [0x78, 0x9C, 3, 0], "line 4",
        "--compressed"
      ),
      (Data([0x1F, 0x8B, 8, 0]), nil, "Unpack it"),
    ] as [(Data, String?, String)])
  func aBadFileGetsItsNamePlaceAndCause(_ bytes: Data, _ place: String?, _ cause: String) throws {
    try TemporaryFile(bytes).use { file in
      let error = #expect(throws: StubFileError.self) {
        try StubResponse.recorded(contentsOf: file)
      }
      #expect(error?.place == place)
      #expect(error?.cause.contains(cause) == true)
      #expect(error?.description.hasPrefix(file.path) == true)
    }
  }

  @Test func whatIsNoOrdinaryFileIsRefusedUnread() throws {
    let huge = try TemporaryFile("")
    let handle = try FileHandle(forWritingTo: huge.url)
    try handle.truncate(atOffset: 256_000_001)
    try handle.close()
    let cases: [(URL, String)] = [
      (huge.url, "the limit is 256 MB"), (huge.url.appendingPathExtension("x"), "no such file"),
      (.temporaryDirectory, "a folder"), (url("/a"), "not a file URL"),
    ]
    let loaders: [(URL) throws -> Void] = [
      { _ = try StubResponse.recorded(contentsOf: $0) }, { _ = try StubResponse.file($0) },
      { try HTTPStubs().load(har: $0) },
    ]
    for (file, cause) in cases {
      for load in loaders {
        let error = #expect(throws: StubFileError.self) { try load(file) }
        #expect(error?.cause.contains(cause) == true)
      }
    }
    withExtendedLifetime(huge) {}
  }

  @Test func aFileIsServedAsItIs() async throws {
    let bytes = Data([0xEF, 0xBB, 0xBF, 0x31])
    let http = HTTPStubs()
    http.stub(.any, with: try TemporaryFile(bytes, extension: "JSON").use { try .file($0) })
    let (data, response) = try await http.session.data(from: url("/a"))
    #expect(data == bytes)
    #expect(response.mimeType == "application/json")
  }

  @Test(arguments: 0..<4 as Range<UInt64>)
  func cutAndMutatedInputLoadsOrIsRefusedInWords(seed: UInt64) async throws {
    var random = Mutator(seed: seed)
    let http = HTTPStubs()
    var loadedCount = 0
    for _ in 0..<250 {
      let bytes = random.damage(Self.spellings.randomElement(using: &random)!)
      do {
        let response = try TemporaryFile(bytes).use(StubResponse.recorded)
        ignoringWarnings { http.stub(.any, with: response) }
      } catch let error as StubFileError {
        #expect(!error.cause.isEmpty)
        continue
      }
      // A redirect that survives leads back to itself.
      guard let (data, response) = try? await http.session.data(from: url("/a")) else { continue }
      loadedCount += 1
      #expect((200...999).contains(response.status))
      #expect(data.isEmpty || response.expectedContentLength == data.count)
    }
    #expect((25..<250).contains(loadedCount))
  }

  @Test(arguments: 0..<4 as Range<UInt64>)
  func anyBodySurvivesAndACutOneIsItsStart(seed: UInt64) async throws {
    var random = Mutator(seed: seed)
    for _ in 0..<25 {
      let body = random.damage(Data("HTTP/1.1 200 OK\r\n\r\n5\r\nhello\r\n".utf8))
      let status = Int.random(in: 409...428, using: &random)
      let end = Bool.random(using: &random) ? "\n" : "\r\n"
      let head = Data("HTTP/2 \(status)\(end)content-length: \(body.count)\(end)\(end)".utf8)
      let kept = body.prefix(Int.random(in: 0...body.count, using: &random))
      let (data, response) = try await replay(head + kept)
      #expect(data == kept)
      #expect(response.status == status)
    }
  }
}
