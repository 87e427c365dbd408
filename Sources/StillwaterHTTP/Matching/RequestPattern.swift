import Foundation

/// The requests that a stub answers.
///
/// A target is a path such as `/towers`, for any host, or a whole URL. A segment such as `:id`
/// matches any one segment. A target with a query matches exactly those items, in any order and
/// any percent-encoding. One without matches any query.
@available(Stillwater 1, *)
public struct RequestPattern: Sendable, CustomStringConvertible {
  private(set) var method: String?
  /// Its parameter segments are empty. The pattern that matches any request has none.
  private(set) var address: Address?
  /// The name of each parameter, by its position in the path.
  private(set) var parameters: [Int: String] = [:]
  private(set) var conditions: [Condition] = []
  /// What is wrong with the arguments. It is reported at the line of the stub.
  private(set) var mistake: String?
  private var target: String = "any request"

  private init() {}

  /// Matches one recorded URL, in which a colon marks no parameter and no query means none.
  init(method: String, exactly url: String) {
    self.method = method.uppercased()
    target = url
    var address: Address = Address(URLComponents(written: url))
    address.query = address.query ?? []
    self.address = address
  }

  /// Matches `method`, or any method if that is `nil`.
  public init(method: String?, _ target: String) {
    self.method = method?.uppercased()
    self.target = target
    let parts: URLComponents = URLComponents(written: target)
    var address: Address = Address(parts)
    for (index, segment): (Int, Substring) in parts.percentEncodedSegments.enumerated()
    where segment.hasPrefix(":") {
      parameters[index] = String(address.segments[index].dropFirst())
      address.segments[index] = ""
    }
    self.address = address
    if !target.hasPrefix("/") && address.origin?.hasPrefix("http") != true {
      mistake = """
        "\(target)" can match no request. Write a path that begins with "/", or a whole URL that \
        begins with "http://" or "https://".
        """
    }
  }

  /// Matches every request. Narrow it with ``where(_:)``.
  public static var any: RequestPattern { RequestPattern() }

  /// Matches a `GET` of `target`.
  public static func get(_ target: String) -> RequestPattern { Self(method: "GET", target) }

  /// Matches a `HEAD` of `target`.
  public static func head(_ target: String) -> RequestPattern { Self(method: "HEAD", target) }

  /// Matches a `POST` to `target`.
  public static func post(_ target: String) -> RequestPattern { Self(method: "POST", target) }

  /// Matches a `PUT` to `target`.
  public static func put(_ target: String) -> RequestPattern { Self(method: "PUT", target) }

  /// Matches a `PATCH` of `target`.
  public static func patch(_ target: String) -> RequestPattern { Self(method: "PATCH", target) }

  /// Matches a `DELETE` of `target`.
  public static func delete(_ target: String) -> RequestPattern { Self(method: "DELETE", target) }

  /// Also requires these query items, given decoded. The request may have others.
  public func query(_ items: [String: String]) -> RequestPattern {
    adding(.query(FormItem.all(in: items)))
  }

  /// Also requires these headers, with names in any letter case. The request may have others.
  public func headers(_ fields: [String: String]) -> RequestPattern {
    adding(.headers(Headers(fields)))
  }

  /// Also requires a body with the same JSON as `value`, whatever its key order and white space.
  public func json(_ value: some Encodable, encoder: JSONEncoder? = nil) -> RequestPattern {
    do {
      return adding(.json(try JSONValue((encoder ?? JSONEncoder()).encode(value))))
    } catch {
      var pattern: RequestPattern = self
      pattern.mistake = "The body to match cannot be written as JSON: \(error)"
      return pattern
    }
  }

  /// Also requires a URL-encoded form body with exactly these fields, given decoded.
  public func form(_ fields: [String: String]) -> RequestPattern {
    adding(.form(FormItem.all(in: fields)))
  }

  /// Also requires that `predicate` returns true. It sees only requests that match all the rest.
  public func `where`(_ predicate: @escaping @Sendable (StubRequest) -> Bool) -> RequestPattern {
    adding(.predicate(predicate))
  }

  /// The method and the target.
  public var description: String {
    method.map { (method: String) in "\(method) \(target)" } ?? target
  }

  func body(_ body: RequestBody) -> RequestPattern {
    adding(body.condition)
  }

  func pathParameters(in address: Address) -> [String: String] {
    var values: [String: String] = [:]
    for index: Int in parameters.keys.sorted() where index < address.segments.count {
      values[parameters[index, default: ""]] = address.segments[index]
    }
    return values
  }

  /// Whether a request that is known to have this pattern's address matches the rest of it.
  func accepts(_ request: StubRequest, at address: Address) -> Bool {
    guard method == nil || method == request.method.uppercased() else { return false }
    var request: StubRequest = request
    request.pathParameters = pathParameters(in: address)
    guard !request.pathParameters.values.contains("") else { return false }
    for condition: Condition in conditions {
      guard condition.difference(from: request, at: address) == nil else { return false }
    }
    return conditions.allSatisfy { (condition: Condition) in condition.predicateAccepts(request) }
  }

  private func adding(_ condition: Condition) -> RequestPattern {
    var pattern: RequestPattern = self
    pattern.conditions.append(condition)
    return pattern
  }
}
