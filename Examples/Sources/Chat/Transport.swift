import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// Why a call of the server failed.
package enum ChatError: Error, Equatable {
  case unauthorized
  case signedOut
  case status(Int)
}

/// Sends JSON to the server, and reads its reply.
struct Transport: Sendable {
  let server: URL
  let session: URLSession
  let traffic: Traffic

  func send<Reply: Decodable>(
    _ method: String, _ path: String, body: (any Encodable & Sendable)?, token: String?
  ) async throws -> Reply {
    var request = URLRequest(url: server.appendingPathComponent(path))
    request.httpMethod = method
    request.httpBody = try body.map { try JSONEncoder().encode($0) }
    request.setValue(token, forHTTPHeaderField: "Authorization")
    let (data, response) = try await session.data(for: request)
    traffic.record(byteCount: data.count)
    switch (response as? HTTPURLResponse)?.statusCode ?? 0 {
    case 200: return try JSONDecoder().decode(Reply.self, from: data)
    case 401: throw ChatError.unauthorized
    case let status: throw ChatError.status(status)
    }
  }
}
