import StillwaterHTTP
import Testing
import Towers

/// The whole app, down to its use of `URLSession`, with only the server stubbed.
@Suite struct StubbedTowerTests {
  private func service(_ http: HTTPStubs, address: String = address) -> TowerService {
    TowerService(address: address, network: SessionNetwork(session: http.session))
  }

  @Test(arguments: API.allCases) func listsTheTallestFirst(_ api: API) async {
    await simulate { _ in
      let http = HTTPStubs()
      http.stub(
        .get(address).headers(["Accept": "application/json"]), with: try .json([shard, burj]))

      let towers = try await api.towers(from: service(http))

      #expect(towers == [burj, shard])
      #expect(http.requests.count == 1)
    }
  }

  @Test(arguments: API.allCases) func anEmptyListIsNoError(_ api: API) async {
    await simulate { _ in
      let http = HTTPStubs()
      http.stub(.get("/tallest"), with: .text("[]"))

      let towers = try await api.towers(from: service(http))

      #expect(towers == [])
    }
  }

  @Test(
    arguments: API.allCases,
    [
      (StubResponse.status(200), TowerError.missingData),
      (.text(#"[{"name": "Babel"}]"#), .badJSON),
      (.status(503), .unavailable),
    ])
  func aBadReplyIsExplained(_ api: API, _ row: (reply: StubResponse, error: TowerError)) async {
    await simulate { _ in
      let http = HTTPStubs()
      http.stub(.get("/tallest"), with: row.reply)

      await #expect(throws: row.error) { try await api.towers(from: service(http)) }
    }
  }

  @Test(arguments: API.allCases) func anInvalidURLSendsNothing(_ api: API) async {
    await simulate { _ in
      let http = HTTPStubs()

      await #expect(throws: TowerError.invalidURL) {
        try await api.towers(from: service(http, address: "not a URL"))
      }
      #expect(http.requests.isEmpty)
    }
  }

  @Test(arguments: API.allCases) func givesUpAfterTenSeconds(_ api: API) async {
    await simulate { sim in
      let http = HTTPStubs()
      http.stub(.get("/tallest"), with: try .json([burj]).delayed(by: .seconds(11)))

      await #expect(throws: TowerError.timedOut) { try await api.towers(from: service(http)) }
      #expect(sim.elapsed == .seconds(10))
    }
  }
}
