import Foundation
import Observation
import Stillwater
import TestSupport
import Testing

@MainActor @Observable private final class Basket {
  var total = 0
  var note = ""
}

@Suite struct ExpectationSourceTests {
  private final class Poster: Sendable {}

  let name = Notification.Name("saved")
  let center = NotificationCenter()

  @Test func aNotificationFulfilsIt() async {
    await simulate { sim in
      let saved = AsyncExpectation(notification: name, center: center, count: 2)
      for second in [1.0, 2, 2] { sim.after(second) { center.post(name: name, object: nil) } }
      await saved.wait(timeout: .seconds(9))
      #expect(sim.elapsed == .seconds(2))
    }
  }

  @Test func onlyMatchingPostsCount() async {
    await expectFailure(#"waiting for "saved" (fulfilled 1 of 2 times)"#, linesBelow: 9) { _ in
      let poster = Poster()
      let saved = AsyncExpectation(notification: name, object: poster, center: center, count: 2) {
        $0.userInfo?["id"] as? Int == 7
      }
      center.post(name: name, object: poster, userInfo: ["id": 7])
      center.post(name: name, object: poster, userInfo: ["id": 8])
      center.post(name: name, object: Poster(), userInfo: ["id": 7])
      center.post(name: name, object: nil, userInfo: ["id": 7])
      await saved.wait(timeout: .seconds(1))
    }
  }

  @Test func aRunHearsNothingFromAnother() async {
    let earlier = Log<AsyncExpectation>()
    await simulate { _ in
      earlier.add(AsyncExpectation(notification: name, center: center, inverted: true))
      await earlier.entries[0].wait(timeout: .zero)
    }
    await simulate { _ in center.post(name: name, object: nil) }
    await earlier.entries[0].wait(timeout: .zero)
  }

  @Test func aTestHearsItsOwnRunsAndRealThreads() async {
    let saved = AsyncExpectation(notification: name, center: center, count: 2)
    await simulate { _ in center.post(name: name, object: nil) }
    DispatchQueue.global().async { center.post(name: name, object: nil) }
    await saved.wait(timeout: generous)
  }

  @Test func itsObserverGoesWithIt() {
    weak var captured: Poster?
    do {
      let poster = Poster()
      captured = poster
      _ = AsyncExpectation(notification: name, center: center) { $0.object as? Poster === poster }
    }
    #expect(captured == nil)
  }

  @MainActor @Test func aChangeToAPropertyFulfilsIt() async {
    await simulate { sim in
      let basket = Basket()
      let changed = AsyncExpectation(changeOf: \.total, on: basket)
      let untouched = AsyncExpectation(changeOf: \.note, on: basket, inverted: true)
      Task {
        try await sim.clock.sleep(for: .seconds(3))
        basket.total = 1
        basket.total = 2
      }
      await changed.wait(timeout: .seconds(9))
      #expect(basket.total == 2 && sim.elapsed == .seconds(3))
      await untouched.wait(timeout: .seconds(9))
    }
  }

  @MainActor @Test func aPropertyThatDoesNotChangeTimesOut() async {
    await expectFailure(#"waiting for "a change to Basket""#, linesBelow: 1) { _ in
      await AsyncExpectation(changeOf: \.total, on: Basket()).wait(timeout: .seconds(1))
    }
  }
}
