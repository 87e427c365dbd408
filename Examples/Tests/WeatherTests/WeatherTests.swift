import StillwaterHTTP
import Testing
import Weather

/// No test resets anything. Each run has a new logger, cache and session, and their tasks are on its clock.
@Suite(.explored(runs: 300)) struct WeatherTests {
  let http = HTTPStubs()

  init() {
    http.interceptAllSessions()
    http.stub(.get("/Oslo"), with: .text("Snow").delayed(by: .seconds(1)))
  }

  @Test func twoScreensShareOneRequest() async throws {
    async let first = Weather.forecast(for: "Oslo")
    async let second = Weather.forecast(for: "Oslo")
    #expect(try await [first, second] == ["Snow", "Snow"])
    await Simulation.current.settle()
    #expect(await Logger.shared.written == ["fetching Oslo"])
  }

  @Test(arguments: [(598, 1), (600, 2)])
  func aForecastIsKeptForTenMinutes(wait: Int, requestCount: Int) async throws {
    _ = try await Weather.forecast(for: "Oslo")
    await Simulation.current.advance(by: .seconds(wait))
    _ = try await Weather.forecast(for: "Oslo")
    #expect(http.requests.count == requestCount)
  }
}
