import Messages
import Stillwater
import XCTest

final class RetryTests: XCTestCase {
  private struct Offline: Error {}

  func testWaitsTwiceAsLongEachTime() async {
    await simulate { sim in
      var times: [Duration] = []
      let reply = try await retry(attempts: 20) {
        times.append(sim.elapsed)
        if times.count < 4 { throw Offline() }
        return "ok"
      }
      XCTAssertEqual(reply, "ok")
      XCTAssertEqual(times, [.zero, .seconds(1), .seconds(3), .seconds(7)])
    }
  }

  func testGivesUpAfterSixDays() async {
    await simulate { sim in
      let reply: String? = try? await retry(attempts: 20) { throw Offline() }
      XCTAssertNil(reply)
      XCTAssertEqual(sim.elapsed, .seconds(524_287))
    }
  }
}
