import Foundation
import Stillwater
import Testing
import Towers

/// The app's own protocol, faked. Both of its methods lead to one spy.
private struct FakeNetwork: Network {
  let spy = AsyncSpy<URL, Data>()

  func load(_ url: URL) async throws -> Data {
    try await spy(url)
  }

  func load(_ url: URL, completion: @escaping @Sendable (Result<Data, any Error>) -> Void) {
    Task {
      do {
        completion(.success(try await spy(url)))
      } catch {
        completion(.failure(error))
      }
    }
  }
}

/// The service alone, with no `URLSession` beneath it.
@Suite struct SpiedTowerTests {
  @Test(arguments: API.allCases) func listsTheTallestFirst(_ api: API) async {
    await simulate { _ in
      let network = FakeNetwork()
      async let result = api.towers(from: TowerService(address: address, network: network))

      let call = try await network.spy.nextCall()
      #expect(call.arguments.absoluteString == address)
      call.resume(returning: try JSONEncoder().encode([shard, burj]))

      let towers = try await result
      #expect(towers == [burj, shard])
    }
  }

  @Test(arguments: API.allCases) func anEmptyListIsNoError(_ api: API) async {
    await simulate { _ in
      let network = FakeNetwork()
      network.spy.stub(returning: Data("[]".utf8))

      let towers = try await api.towers(from: TowerService(address: address, network: network))

      #expect(towers == [])
    }
  }

  @Test(arguments: API.allCases, [("", TowerError.missingData), ("<html>", .badJSON)])
  func aBadReplyIsExplained(_ api: API, _ row: (body: String, error: TowerError)) async {
    await simulate { _ in
      let network = FakeNetwork()
      network.spy.stub(returning: Data(row.body.utf8))
      let service = TowerService(address: address, network: network)

      await #expect(throws: row.error) { try await api.towers(from: service) }
    }
  }

  @Test(arguments: API.allCases) func anInvalidURLSendsNothing(_ api: API) async {
    await simulate { _ in
      let network = FakeNetwork()
      let service = TowerService(address: "not a URL", network: network)

      await #expect(throws: TowerError.invalidURL) { try await api.towers(from: service) }
      network.spy.expectNotCalled()
    }
  }

  @Test(arguments: API.allCases) func aTimeoutIsExplained(_ api: API) async {
    await simulate { _ in
      let network = FakeNetwork()
      network.spy.stub(throwing: URLError(.timedOut), after: .seconds(10))
      let service = TowerService(address: address, network: network)

      await #expect(throws: TowerError.timedOut) { try await api.towers(from: service) }
    }
  }
}
