import Foundation

/// Stores and sends cookies as a configuration says. A session does neither for a custom protocol.
@available(Stillwater 1, *)
struct CookieJar {
  let configuration: URLSessionConfiguration

  /// The `Cookie` header for a request to `url`, if there is anything to send.
  func header(for url: URL?) -> String? {
    guard configuration.httpShouldSetCookies, let url,
      let cookies: [HTTPCookie] = configuration.httpCookieStorage?.cookies(for: url),
      !cookies.isEmpty
    else { return nil }
    // The storage's own order changes from one process to the next.
    let sorted: [HTTPCookie] = cookies.sorted { (left: HTTPCookie, right: HTTPCookie) in
      (left.name, right.path, left.domain) < (right.name, left.path, right.domain)
    }
    return HTTPCookie.requestHeaderFields(with: sorted)["Cookie"]
  }

  func store(from headers: Headers, for url: URL) {
    guard configuration.httpCookieAcceptPolicy != .never else { return }
    for value: String in headers.values(of: "Set-Cookie") {
      let cookies: [HTTPCookie] = HTTPCookie.cookies(
        withResponseHeaderFields: ["Set-Cookie": value], for: url)
      configuration.httpCookieStorage?.setCookies(cookies, for: url, mainDocumentURL: nil)
    }
  }
}
