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
    self.init(Parts(url.absoluteString))
    query = query ?? []
  }

  init(_ parts: Parts) {
    origin = parts.origin.map(Self.normalized)
    segments = parts.segments.map(\.percentDecoded)
    query = parts.query.map { (text: Substring) in FormItem.all(in: text).sorted() }
  }

  var path: String {
    "/" + segments.joined(separator: "/")
  }

  private static func normalized(origin text: Substring) -> String {
    var origin: String = text.lowercased()
    if !origin.allSatisfy(\.isASCII) {
      origin = URL(string: origin)?.absoluteString.lowercased() ?? origin
    }
    if let at: String.Index = origin.lastIndex(of: "@"),
      let slash: String.Index = origin[..<at].lastIndex(of: "/")
    {
      origin.removeSubrange(origin.index(after: slash)...at)
    }
    let defaultPort: String = origin.hasPrefix("https:") ? ":443" : ":80"
    return origin.hasSuffix(defaultPort) ? String(origin.dropLast(defaultPort.count)) : origin
  }
}

@available(Stillwater 1, *)
extension Address {
  /// A URL or a path cut into its parts, which are still percent-encoded.
  ///
  /// `URL` will not do: it refuses or re-encodes what people write in patterns and HAR files.
  struct Parts {
    let origin: Substring?
    let segments: [Substring]
    let query: Substring?

    init(_ text: String) {
      let (beforeFragment, _): (Substring, Substring?) = text[...].cut(at: "#")
      let (location, query): (Substring, Substring?) = beforeFragment.cut(at: "?")
      let pieces: [Substring] = location.utf8
        .split(separator: UInt8(ascii: "/"), omittingEmptySubsequences: false).map(Substring.init)
      let hasOrigin: Bool = pieces.count > 2 && pieces[0].hasSuffix(":") && pieces[1].isEmpty
      let path: [Substring] = Array(pieces.dropFirst(hasOrigin ? 3 : 1))
      origin = hasOrigin ? location[..<pieces[2].endIndex] : nil
      segments = path.isEmpty ? [""] : path
      self.query = query
    }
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
  fileprivate var percentDecoded: String {
    guard utf8.contains(UInt8(ascii: "%")) else { return String(self) }
    return removingPercentEncoding ?? String(self)
  }
}
