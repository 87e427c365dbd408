import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// All that the app asks of a network.
public protocol Network: Sendable {
  /// Calls `completion` with the body at `url`.
  func load(_ url: URL, completion: @escaping @Sendable (Result<Data, any Error>) -> Void)

  /// Returns the body at `url`.
  func load(_ url: URL) async throws -> Data
}

/// The network of the shipping app.
public struct SessionNetwork: Network {
  private let session: URLSession

  /// Makes a network that sends its requests through `session`.
  public init(session: URLSession = .shared) {
    self.session = session
  }

  /// Calls `completion` with the body at `url`, on the session's queue.
  public func load(_ url: URL, completion: @escaping @Sendable (Result<Data, any Error>) -> Void) {
    let task: URLSessionDataTask = session.dataTask(with: Self.request(for: url)) {
      (data: Data?, response: URLResponse?, error: (any Error)?) in
      if let error { return completion(.failure(error)) }
      completion(Result { try Self.body(data ?? Data(), of: response) })
    }
    task.resume()
  }

  /// Returns the body at `url`.
  public func load(_ url: URL) async throws -> Data {
    let (data, response): (Data, URLResponse) = try await session.data(for: Self.request(for: url))
    return try Self.body(data, of: response)
  }

  private static func request(for url: URL) -> URLRequest {
    var request: URLRequest = URLRequest(url: url)
    request.timeoutInterval = 10
    request.setValue("application/json", forHTTPHeaderField: "Accept")
    return request
  }

  private static func body(_ data: Data, of response: URLResponse?) throws -> Data {
    guard (response as? HTTPURLResponse)?.statusCode == 200 else {
      throw URLError(.badServerResponse)
    }
    return data
  }
}
