import StillwaterHTTP
import TestSupport
import Testing

@Suite struct MatchingTests {
  private func matches(_ pattern: RequestPattern, _ request: URLRequest) async -> Bool {
    let http = HTTPStubs()
    http.stub(.any, with: .text("no"))
    http.stub(pattern, with: .text("yes"))
    return await http.session.fetch(request) == "200 yes"
  }

  @Test(arguments: [
    ("/towers", "http://a.invalid/towers", true),
    ("/towers", "https://b.invalid/towers?page=2#top", true),
    ("/towers", "http://a.invalid/towers/", false),
    ("/towers", "http://a.invalid/Towers", false),
    ("/towers", "http://a.invalid/v1/towers", false),
    ("/", "http://a.invalid", true),
    ("http://a.invalid", "http://a.invalid/", true),
    ("http://a.invalid/x", "http://A.invalid:80/x", true),
    ("https://a.invalid:443/x", "https://ann@a.invalid/x", true),
    ("http://a.invalid/x", "https://a.invalid/x", false),
    ("http://a.invalid/x", "http://a.invalid:8080/x", false),
    ("http://a.invalid/x", "http://b.invalid/x", false),
    ("http://bücher.invalid/x", "http://xn--bcher-kva.invalid/x", true),
    ("/café au lait", "http://a.invalid/caf%c3%A9%20au%20lait", true),
    ("/a/b", "http://a.invalid/a%2Fb", false),
    ("/100%", "http://a.invalid/100%25", true),
    ("/towers/:id", "http://a.invalid/towers/7", true),
    ("/towers/:id", "http://a.invalid/towers/", false),
    ("/towers/:id", "http://a.invalid/towers/7/floors", false),
    ("/%3Aid", "http://a.invalid/7", false),
    ("/s?a=1&b=x y", "http://a.invalid/s?b=x+y&%61=1", true),
    ("/s?b=x%2By", "http://a.invalid/s?b=x+y", false),
    ("/s?a=1&a=2", "http://a.invalid/s?a=2&a=1", true),
    ("/s?a=1", "http://a.invalid/s?a=1&b=2", false),
    ("/s?next=http://b.invalid/x", "http://a.invalid/s?next=http%3A%2F%2Fb.invalid%2Fx", true),
    ("/s?", "http://a.invalid/s?a=1", false),
  ])
  func targets(_ target: String, _ address: String, _ isMatch: Bool) async {
    #expect(await matches(.get(target), URLRequest(url: URL(string: address)!)) == isMatch)
  }

  @Test func methods() async {
    let patterns: [String: RequestPattern] = [
      "GET": .get("/a"), "POST": .post("/a"), "PUT": .put("/a"), "PATCH": .patch("/a"),
      "DELETE": .delete("/a"), "OPTIONS": .init(method: "options", "/a"),
    ]
    for (method, pattern) in patterns {
      #expect(await matches(pattern, request(method, url("/a"))))
      #expect(await !matches(pattern, request("TRACE", url("/a"))))
      #expect(await matches(.init(method: nil, "/a"), request(method, url("/a"))))
    }
  }

  @Test func queryItemsAndHeadersAllowOthers() async {
    let pattern = RequestPattern.get("/s").query(["q": "a&b"]).headers(["x-API-key": "K"])
    let key = ["X-Api-Key": "K", "Other": "1"]
    #expect(await matches(pattern, request("GET", url("/s?p=1&q=a%26b"), headers: key)))
    #expect(await !matches(pattern, request("GET", url("/s?q=a&b"), headers: key)))
    #expect(await !matches(pattern, request("GET", url("/s?q=a%26b"), headers: ["X-Api-Key": "k"])))
  }

  @Test(arguments: [
    (#"{ "tags": [1.0, 2], "on": true }"#, true),
    (#"{"on":1,"tags":[1,2]}"#, false),
    (#"{"on":true,"tags":[2,1]}"#, false),
    (#"{"on":true,"tags":[1,2],"more":null}"#, false),
    ("not JSON", false),
  ])
  func jsonBodies(_ body: String, _ isMatch: Bool) async {
    struct Body: Encodable {
      let on = true
      let tags = [1, 2]
    }
    let post = request("POST", url("/a"), body: body)
    #expect(await matches(.post("/a").json(Body()), post) == isMatch)
  }

  @Test func formBodies() async {
    let pattern = RequestPattern.post("/a").form(["user": "ann lee", "pin": "1=2"])
    #expect(await matches(pattern, request("POST", url("/a"), body: "pin=1%3D2&user=ann+lee")))
    #expect(await !matches(pattern, request("POST", url("/a"), body: "user=ann+lee")))
  }

  @Test func aPredicateSeesOnlyRequestsThatMatchTheRest() async {
    let seen = Log<String>()
    let pattern = RequestPattern.get("/t/:id").where {
      seen.add($0.description)
      return $0.pathParameters["id"] == "7"
    }
    #expect(await matches(pattern, request("GET", url("/t/7"))))
    #expect(await !matches(pattern, request("GET", url("/t/8"))))
    #expect(await !matches(pattern, request("PUT", url("/t/7"))))
    #expect(seen.entries == ["GET http://api.invalid/t/7", "GET http://api.invalid/t/8"])
  }

  @Test func theStubAddedLastWinsWhateverItsShape() async {
    let patterns: [RequestPattern] = [
      .get("/t/7"), .any, .get("/t/:id"), .get("http://api.invalid/t/7?a=1"), .get("/t/7"),
    ]
    let http = HTTPStubs()
    for (index, pattern) in patterns.enumerated() {
      http.stub(pattern, with: .text("\(index)"))
      #expect(await http.session.fetch("/t/7?a=1") == "200 \(index)")
    }
  }

  @Test func aSequenceRepeatsItsLastReply() async {
    let http = HTTPStubs()
    http.stub(.get("/a"), with: [.status(503), .failure(URLError(.cannotFindHost)), .text("up")])
    var seen: [String] = []
    for _ in 1...4 { seen.append(await http.session.fetch("/a")) }
    #expect(seen == ["503 ", failed(.cannotFindHost), "200 up", "200 up"])
  }

  @Test func requestsAreKeptInOrderWithTheirParts() async throws {
    let http = HTTPStubs()
    http.stub(.init(method: nil, "/t/:id")) { .text($0.pathParameters["id"] ?? "") }
    let put = request("PUT", url("/t/a%20b?x=1+2"), body: "new", headers: ["X-Key": "1"])
    #expect(await http.session.fetch(put) == "200 a b")
    #expect(await http.session.fetch("/t/2") == "200 2")

    #expect(http.requests.map(\.method) == ["PUT", "GET"])
    #expect(http.requests.map(\.body) == [Data("new".utf8), Data()])
    let first = try #require(http.requests.first)
    #expect(first.url == put.url)
    #expect(first.headers == ["x-key": "1"])
    #expect(first.headers["X-KEY"] == "1")
    #expect(first.query == ["x": "1 2"])
    #expect(first.pathParameters == ["id": "a b"])
  }
}
