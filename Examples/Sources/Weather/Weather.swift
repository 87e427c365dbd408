import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// An app's service, written with singletons as most are. Nothing in it is there for tests.
package enum Weather {
  private static let session: URLSession = URLSession(configuration: .ephemeral)

  package static func forecast(for city: String) async throws -> String {
    try await ForecastCache.shared.forecast(for: city) {
      await Logger.shared.log("fetching \(city)")
      guard let url = URL(string: "https://weather.test/\(city)") else { throw URLError(.badURL) }
      return String(decoding: try await session.data(from: url).0, as: UTF8.self)
    }
  }
}
