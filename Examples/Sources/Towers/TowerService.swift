import Foundation

/// Fetches the list of towers, tallest first.
public struct TowerService: Sendable {
  private let address: String
  private let network: any Network

  /// Makes a service that loads the list from `address`.
  public init(address: String, network: any Network) {
    self.address = address
    self.network = network
  }

  /// Calls `completion` with the towers, or with the reason why there are none.
  public func fetchTowers(completion: @escaping @Sendable (Result<[Tower], TowerError>) -> Void) {
    guard let url else { return completion(.failure(.invalidURL)) }
    network.load(url) { (result: Result<Data, any Error>) in
      completion(result.mapError(Self.explain).flatMap(Self.decode))
    }
  }

  /// Returns the towers.
  public func towers() async throws(TowerError) -> [Tower] {
    guard let url else { throw .invalidURL }
    let data: Data
    do {
      data = try await network.load(url)
    } catch {
      throw Self.explain(error)
    }
    return try Self.decode(data).get()
  }

  private var url: URL? {
    guard let url: URL = URL(string: address), url.scheme == "https" else { return nil }
    return url
  }

  private static func explain(_ error: any Error) -> TowerError {
    (error as? URLError)?.code == .timedOut ? .timedOut : .unavailable
  }

  private static func decode(_ data: Data) -> Result<[Tower], TowerError> {
    guard !data.isEmpty else { return .failure(.missingData) }
    guard let towers: [Tower] = try? JSONDecoder().decode([Tower].self, from: data) else {
      return .failure(.badJSON)
    }
    return .success(towers.sorted { (left: Tower, right: Tower) in left.metres > right.metres })
  }
}
