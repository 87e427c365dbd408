import Catalogue
import StillwaterHTTP
import Testing

/// A partial fake: only the one call that the manager should make does anything.
private struct FakeAPI: CatalogueAPI {
  let imageRequests = Spy<(url: URL, answer: Completion<Data>), Void>()

  func fetchItems(on queue: any Dispatching, completion: @escaping Completion<[Item]>) {
    Issue.record("The image manager has no use for the list.")
  }

  func fetchImage(at url: URL, on queue: any Dispatching, completion: @escaping Completion<Data>) {
    imageRequests((url, { result in queue.dispatch { completion(result) } }))
  }
}

@Suite struct ImageManagerTests {
  private let bytes = Data([1, 2, 3])

  @Test func returnsAPlaceholderAtOnceAndUpdatesItLater() throws {
    let api = FakeAPI()
    let manager = ImageManager(api: api, queue: ImmediateQueue())
    let update = Spy<Picture, Void>()

    #expect(manager.picture(for: heron) { update($0) } == .placeholder)
    update.expectNotCalled()

    let request = try #require(api.imageRequests.calls.first)
    #expect(request.url == heron.image)
    request.answer(.success(bytes))
    #expect(update.calls == [.image(bytes)])

    #expect(manager.picture(for: heron) { update($0) } == .image(bytes))
    #expect(api.imageRequests.callCount == 1)
  }

  @Test func triesAgainAfterAFailure() throws {
    let api = FakeAPI()
    let manager = ImageManager(api: api, queue: ImmediateQueue())
    let update = Spy<Picture, Void>()

    _ = manager.picture(for: heron) { update($0) }
    try #require(api.imageRequests.calls.first).answer(.failure(URLError(.timedOut)))
    #expect(update.calls == [.broken])

    #expect(manager.picture(for: heron) { update($0) } == .placeholder)
    #expect(api.imageRequests.callCount == 2)
  }

  /// The second view may ask before the fetch, during it or after it.
  @Test func twoRequestsForOneImageFetchOnce() async {
    await explore { sim in
      let http = HTTPStubs()
      http.stub(.get("/1.png"), with: .data(bytes))
      let client = CatalogueClient(base: server, session: http.session)
      let manager = ImageManager(api: client, queue: sim.queue("ui"))
      let shown = Spy<Picture, Void>()

      for view in ["list", "detail"] {
        sim.queue(view).dispatch { shown(manager.picture(for: heron) { shown($0) }) }
      }
      await sim.settle()

      #expect(http.requests.count == 1)
      #expect(shown.calls.count { $0 == .image(bytes) } == 2)
    }
  }
}
