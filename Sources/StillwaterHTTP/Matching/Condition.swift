import Foundation

/// One way in which a request is not what a stub asks for.
@available(Stillwater 1, *)
struct Difference {
  let subject: String
  let expected: String
  let actual: String
}

/// Something that a pattern asks of a request, beyond its method and address.
@available(Stillwater 1, *)
enum Condition: Sendable {
  case query([FormItem])
  case headers(Headers)
  case json(JSONValue)
  case form([FormItem])
  case text(String)
  case predicate(@Sendable (StubRequest) -> Bool)

  /// Runs none of the user's code, so a predicate never differs.
  func difference(from request: StubRequest, at address: Address) -> Difference? {
    switch self {
    case .query(let items):
      let actual: [FormItem] = address.query ?? []
      if items.allSatisfy(actual.contains) { return nil }
      return Difference(subject: "query", expected: items.text, actual: actual.text)
    case .headers(let fields):
      for (name, value): Headers.Element in fields where request.headers[name] != value {
        let actual: String = request.headers[name] ?? "(none)"
        return Difference(subject: "header \(name)", expected: value, actual: actual)
      }
      return nil
    case .json(let value):
      let actual: JSONValue? = try? JSONValue(request.body)
      if actual == value { return nil }
      return Difference(
        subject: "JSON body", expected: value.text, actual: actual?.text ?? "(not JSON)")
    case .form(let items):
      let body: String = String(decoding: request.body, as: UTF8.self)
      let actual: [FormItem] = FormItem.all(in: body).sorted()
      if actual == items { return nil }
      return Difference(subject: "form body", expected: items.text, actual: actual.text)
    case .text(let text):
      let actual = RequestBody.text(of: request.body, type: request.headers["Content-Type"])
      return actual == text ? nil : Difference(subject: "body", expected: text, actual: actual)
    case .predicate:
      return nil
    }
  }

  func predicateAccepts(_ request: StubRequest) -> Bool {
    guard case .predicate(let predicate) = self else { return true }
    return predicate(request)
  }
}

@available(Stillwater 1, *)
extension [FormItem] {
  var text: String {
    isEmpty ? "(none)" : map(\.description).joined(separator: "&")
  }
}
