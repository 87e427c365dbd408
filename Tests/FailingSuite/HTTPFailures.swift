import StillwaterHTTP
import Testing

@Suite struct HTTPFailures {
  private let url = URL(string: "http://api.invalid/missing")!

  @Test func unmatched() async {
    _ = try? await HTTPStubs().session.data(from: url)
  }

  @Test func expectationInAClosure() async throws {
    let http = HTTPStubs()
    http.stub(.any) { request in
      #expect(request.method == "POST")
      return .status(200)
    }
    _ = try await http.session.data(from: url)
  }

  @Test func innocent() async throws {
    let http = HTTPStubs()
    http.stub(.get("/missing"), with: .text("here"))
    #expect(try await http.session.data(from: url).0.count == 4)
  }
}
