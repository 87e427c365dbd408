import Foundation

/// The body of a recorded request, compared by what it means.
@available(Stillwater 1, *)
enum RequestBody: Hashable, Sendable {
  case json(JSONValue)
  /// In order.
  case form([FormItem])
  case text(String)

  /// `type` is the body's media type.
  init(_ body: Data, type: String?) {
    if Self.isForm(type) {
      self = .form(FormItem.all(in: String(decoding: body, as: UTF8.self)).sorted())
    } else if let value = try? JSONValue(body) {
      self = .json(value)
    } else {
      self = .text(Self.text(of: body, type: type))
    }
  }

  /// The line between the parts of a multipart body is made up anew for each request, so it is left out.
  static func text(of body: Data, type: String?) -> String {
    let text = String(decoding: body, as: UTF8.self)
    return type?.firstMatch(of: /(?i)boundary="?([^";]+)/).map { text.replacing($0.1, with: "") }
      ?? text
  }

  static func isForm(_ type: String?) -> Bool {
    type?.lowercased().contains("x-www-form-urlencoded") == true
  }

  var condition: Condition {
    switch self {
    case .json(let value): .json(value)
    case .form(let items): .form(items)
    case .text(let text): .text(text)
    }
  }
}
