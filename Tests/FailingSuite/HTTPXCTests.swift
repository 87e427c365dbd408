import StillwaterHTTP
import XCTest

final class HTTPXCTests: XCTestCase {
  private static let url = URL(string: "http://api.invalid/missing")!

  func testUnmatched() async {
    _ = try? await HTTPStubs().session.data(from: Self.url)
  }

  func testMatched() async throws {
    let http = HTTPStubs()
    http.stub(.get("/missing"), with: .text("here"))
    let (data, _) = try await http.session.data(from: Self.url)
    XCTAssertEqual(data.count, 4)
  }

  func testUnmatchedInASimulation() async {
    await simulate { _ in _ = try? await HTTPStubs().session.data(from: Self.url) }
  }
}

var httpCases: [XCTestCaseEntry] {
  [
    testCase([
      ("testUnmatched", asyncTest(HTTPXCTests.testUnmatched)),
      ("testMatched", asyncTest(HTTPXCTests.testMatched)),
      ("testUnmatchedInASimulation", asyncTest(HTTPXCTests.testUnmatchedInASimulation)),
    ])
  ]
}
