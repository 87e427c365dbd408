import Foundation

/// The request that a 3xx reply asks for, by the rules of RFC 9110, section 15.4.
@available(Stillwater 1, *)
struct Redirect {
  static let statuses: Set<Int> = [301, 302, 303, 307, 308]
  /// Foundation's own limit.
  static let limit: Int = 20

  var request: URLRequest
  let keepsBody: Bool

  init?(of original: URLRequest, by message: Reply.Message) {
    guard Self.statuses.contains(message.status),
      let location: String = message.headers.values(of: "Location").first,
      let url: URL = URL(string: location, relativeTo: original.url)
    else { return nil }
    request = original
    request.url = url.absoluteURL
    switch (message.status, original.httpMethod) {
    case (303, "HEAD"): keepsBody = true
    case (301, "POST"), (302, "POST"), (303, _): keepsBody = false
    default: keepsBody = true
    }
    guard !keepsBody else { return }
    request.httpMethod = "GET"
    request.httpBody = nil
    request.httpBodyStream = nil
    for name: String in ["Content-Type", "Content-Length", "Content-Encoding"] {
      request.setValue(nil, forHTTPHeaderField: name)
    }
  }
}
