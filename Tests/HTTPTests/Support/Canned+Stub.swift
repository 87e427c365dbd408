import StillwaterHTTP
import TestSupport

extension Canned {
  var stub: StubResponse {
    if isSilent { return .silence }
    let text = StubResponse.text(body, status: status)
    let response = headers.reduce(text) { $0.addingHeader($1.0, $1.1) }
    return cutAfter.map(response.dropped) ?? response
  }
}

extension Received {
  init(_ request: StubRequest) {
    let query = request.url.query.map { "?\($0)" } ?? ""
    self.init(
      method: request.method, target: request.url.path() + query,
      headers: request.headers.map { ($0.key, $0.value) }, body: request.body)
  }
}
