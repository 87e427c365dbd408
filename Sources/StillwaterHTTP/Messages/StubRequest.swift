import Foundation

/// A request as a server would have got it.
@available(Stillwater 1, *)
public struct StubRequest: Equatable, Sendable, CustomStringConvertible {
  /// The method, such as `GET`.
  public let method: String
  /// The whole URL.
  public let url: URL
  /// The request's own headers, its cookies and the configuration's additional headers.
  public let headers: Headers
  /// The body, whether it was given as data, a file or a stream. It is empty if there was none.
  public let body: Data
  /// The values of the `:name` segments in the pattern that matched, percent-decoded.
  public internal(set) var pathParameters: [String: String] = [:]

  /// The decoded items of the URL's query. A repeated name has its last value.
  public var query: [String: String] {
    let items: [(String, String)] = FormItem.all(in: url.query ?? "").map { (item: FormItem) in
      (item.name, item.value)
    }
    return Dictionary(items) { (_: String, last: String) in last }
  }

  /// The method and the URL.
  public var description: String {
    "\(method) \(url.absoluteString)"
  }
}
