import Stillwater
import Store
import Testing

/// A fake of a protocol: a spy and a line for each method.
private struct FakeService: StoreService {
  let subscription = AsyncSpy<Void, Bool>("isSubscribed")
  let text = AsyncSpy<String, String>("text")

  func isSubscribed() async throws -> Bool { try await subscription() }
  func text(of id: String) async throws -> String { try await text(id) }
}

@MainActor @Suite struct ReaderTests {
  @Test func showsThatItIsLoadingBetweenRequestAndReply() async {
    await simulate { sim in
      let service = FakeService()
      let reader = Reader(service: service)
      reader.open(Article(id: "tides"))

      let request = try await service.text.nextCall()
      #expect(request.arguments == "tides")
      #expect(reader.state == .loading)

      request.resume(returning: "High water at noon.")
      await sim.settle()
      #expect(reader.state == .showing("High water at noon."))
    }
  }

  /// Shows that nothing is fetched for an hour, and takes no real time to do so.
  @Test func doesNotFetchPremiumTextWithoutASubscription() async {
    await simulate { _ in
      let fetched = AsyncExpectation("premium text fetched", inverted: true)
      let service = FakeService()
      service.subscription.stub(returning: false, after: .seconds(2))
      service.text.stub { _ in
        fetched.fulfill()
        return "For subscribers."
      }
      let reader = Reader(service: service)
      reader.open(Article(id: "charts", isPremium: true))

      await fetched.wait(timeout: .seconds(3_600))
      #expect(reader.state == .paywall)
    }
  }

  @Test func fetchesPremiumTextAfterCheckingTheSubscription() async {
    await simulate { _ in
      let service = FakeService()
      service.subscription.stub(returning: true, after: .seconds(2))
      service.text.stub(returning: "For subscribers.", after: .seconds(5))
      let reader = Reader(service: service)
      reader.open(Article(id: "charts", isPremium: true))

      await eventually(within: .seconds(7), equals: .showing("For subscribers.")) { reader.state }
      expectCallOrder(service.subscription.anyCall, service.text.call(with: "charts"))
    }
  }
}
