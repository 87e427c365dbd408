import Catalogue
import StillwaterHTTP
import Testing

@Suite struct CatalogueClientTests {
  /// A server that takes 100 ms to give a reply in the format of `curl -i`.
  private func makeClient() throws -> CatalogueClient {
    let file = try #require(Bundle.module.url(forResource: "items", withExtension: "txt"))
    let http = HTTPStubs()
    http.stub(.get("/items"), with: try .recorded(contentsOf: file).delayed(by: .milliseconds(100)))
    http.stub(.get("/2.png"), with: .status(404))
    http.stub(.get("/1.png"), with: .data(Data([1])))
    return CatalogueClient(base: server, session: http.session)
  }

  @Test func decodesTheRecordedReply() async {
    await simulate { sim in
      let client = try makeClient()

      let items: [Item] = try await waitForCallback(timeout: .seconds(1)) { done in
        client.fetchItems(on: sim.queue("ui"), completion: done)
      }

      #expect(items == [heron, avocet])
      #expect(sim.elapsed == .milliseconds(100))
    }
  }

  @Test func callsBackOnTheGivenQueueAndNowhereElse() async {
    await simulate { sim in
      let queue = FakeQueue()
      let completion = Spy<Result<[Item], any Error>, Void>()
      try makeClient().fetchItems(on: queue) { completion($0) }

      await sim.advance(by: .milliseconds(99))
      #expect(queue.pendingCount == 0)
      await sim.advance(by: .milliseconds(1))
      #expect(queue.pendingCount == 1)
      completion.expectNotCalled()

      queue.runAll()
      #expect(completion.callCount == 1)
    }
  }

  @Test func aMissingImageIsAnError() async {
    await simulate { _ in
      let client = try makeClient()
      let completion = Spy<Data?, Void>()

      for item in [heron, avocet] {
        client.fetchImage(at: item.image, on: ImmediateQueue()) { completion(try? $0.get()) }
      }

      await eventually(within: .seconds(1)) { completion.calls == [Data([1]), nil] }
    }
  }
}
