import Foundation
import StillwaterDispatch

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// The catalogue's web API. Each call answers on a queue of the caller's choice.
public protocol CatalogueAPI: Sendable {
  /// What a call answers with.
  typealias Completion<Value> = @Sendable (Result<Value, any Error>) -> Void

  /// Fetches the list of items.
  func fetchItems(on queue: any Dispatching, completion: @escaping Completion<[Item]>)

  /// Fetches the bytes of one image.
  func fetchImage(at url: URL, on queue: any Dispatching, completion: @escaping Completion<Data>)
}

/// The API over HTTP.
public struct CatalogueClient: CatalogueAPI {
  private let base: URL
  private let session: URLSession

  /// Makes a client for the server at `base`.
  public init(base: URL, session: URLSession = .shared) {
    self.base = base
    self.session = session
  }

  /// Fetches the list of items.
  public func fetchItems(on queue: any Dispatching, completion: @escaping Completion<[Item]>) {
    load(base.appendingPathComponent("items")) { (body: Result<Data, any Error>) in
      // Decoding stays off the caller's queue, which may be the main one.
      let items: Result<[Item], any Error> = Result {
        try JSONDecoder().decode([Item].self, from: body.get())
      }
      queue.dispatch { completion(items) }
    }
  }

  /// Fetches the bytes of one image.
  public func fetchImage(
    at url: URL, on queue: any Dispatching, completion: @escaping Completion<Data>
  ) {
    load(url) { (body: Result<Data, any Error>) in queue.dispatch { completion(body) } }
  }

  private func load(_ url: URL, completion: @escaping Completion<Data>) {
    let task: URLSessionDataTask = session.dataTask(with: url) {
      (data: Data?, response: URLResponse?, error: (any Error)?) in
      guard let data, (response as? HTTPURLResponse)?.statusCode == 200 else {
        return completion(.failure(error ?? URLError(.badServerResponse)))
      }
      completion(.success(data))
    }
    task.resume()
  }
}
