import Foundation

/// A URL or a path, in the one form that all of its spellings share.
@available(Stillwater 1, *)
struct Address: Hashable, Sendable {
  /// The scheme, the host and any port but the default. A bare path has none.
  var origin: String?
  /// The segments of the path, percent-decoded.
  var segments: [String]
  /// The items of the query, sorted, or `nil` if there is no question mark.
  var query: [FormItem]?

  /// A URL always has a query, which may be empty.
  init(_ url: URL) {
    self.init(URLComponents(url: url, resolvingAgainstBaseURL: true) ?? URLComponents())
    query = query ?? []
  }

  init(_ parts: URLComponents) {
    if let scheme: String = parts.scheme?.lowercased(), let host: String = parts.host?.lowercased()
    {
      let isDefaultPort: Bool = parts.port == nil || parts.port == (scheme == "https" ? 443 : 80)
      origin = "\(scheme)://\(host)" + (isDefaultPort ? "" : ":\(parts.port ?? 0)")
    }
    segments = parts.percentEncodedSegments.map(\.percentDecoded)
    query = parts.percentEncodedQuery.map { (text: String) in FormItem.all(in: text).sorted() }
  }

  var path: String {
    "/" + segments.joined(separator: "/")
  }
}

@available(Stillwater 1, *)
extension URLComponents {
  /// A URL or a path as people write it in patterns and browsers in HAR files: encoded in part. Left to
  /// itself, the parser would encode that part a second time.
  init(written text: String) {
    let kept: CharacterSet = CharacterSet.urlQueryAllowed.union(
      CharacterSet(charactersIn: text.contains("://[") ? "#[]" : "#"))
    let pieces: [String] = text.components(separatedBy: "%").map { (piece: String) in
      piece.addingPercentEncoding(withAllowedCharacters: kept) ?? piece
    }
    let encoded: String = pieces.dropFirst().reduce(pieces[0]) { (start: String, piece: String) in
      start + (piece.prefix(2).count(where: \.isHexDigit) == 2 ? "%" : "%25") + piece
    }
    // A path that begins with two slashes names no host.
    self = URLComponents(string: text.hasPrefix("/") ? "//" + encoded : encoded) ?? URLComponents()
  }

  var percentEncodedSegments: [Substring] {
    percentEncodedPath.dropFirst().split(separator: "/", omittingEmptySubsequences: false)
  }
}

/// One decoded `name=value` of a query or a form.
@available(Stillwater 1, *)
struct FormItem: Hashable, Comparable, Sendable, CustomStringConvertible {
  let name: String
  let value: String

  static func all(in text: some StringProtocol) -> [FormItem] {
    let plus: UInt8 = UInt8(ascii: "+")
    let bytes: [UInt8] = text.utf8.map { (byte: UInt8) in byte == plus ? UInt8(ascii: " ") : byte }
    return bytes.split(separator: UInt8(ascii: "&")).map { (item: ArraySlice<UInt8>) in
      let text: String = String(decoding: item, as: UTF8.self)
      let (name, value): (Substring, Substring?) = text[...].cut(at: "=")
      return FormItem(name: name.percentDecoded, value: value?.percentDecoded ?? "")
    }
  }

  static func all(in fields: [String: String]) -> [FormItem] {
    fields.map(FormItem.init).sorted()
  }

  static func < (left: FormItem, right: FormItem) -> Bool {
    (left.name, left.value) < (right.name, right.value)
  }

  var description: String {
    "\(name)=\(value)"
  }
}

@available(Stillwater 1, *)
extension Substring {
  /// What comes before the first `separator`, and what comes after it if there is one.
  func cut(at separator: Unicode.Scalar) -> (Substring, Substring?) {
    guard let index: Index = unicodeScalars.firstIndex(of: separator) else { return (self, nil) }
    let after: Index = unicodeScalars.index(after: index)
    return (Substring(unicodeScalars[..<index]), Substring(unicodeScalars[after...]))
  }

  /// Text that is not valid percent-encoding stands for itself.
  var percentDecoded: String {
    guard utf8.contains(UInt8(ascii: "%")) else { return String(self) }
    return removingPercentEncoding ?? String(self)
  }
}
