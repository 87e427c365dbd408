import Foundation

/// The text of failures about stubs.
@available(Stillwater 1, *)
enum StubReport {
  private static let listLimit: Int = 10
  private static let valueLimit: Int = 200

  static func unused(_ stubs: [Stub]) -> String {
    var lines: [String] = [
      stubs.count == 1 ? "1 stub was never used:" : "\(stubs.count) stubs were never used:"
    ]
    lines += stubs.prefix(listLimit).map { (stub: Stub) in "  \(stub.pattern)  (\(stub.location))" }
    if stubs.count > listLimit { lines.append("  and \(stubs.count - listLimit) more") }
    lines.append("The request was never made, or a stub that was added later answered it.")
    return lines.joined(separator: "\n")
  }

  static func unmatched(_ request: StubRequest, among stubs: [Stub]) -> String {
    let address: Address = Address(request.url)
    var lines: [String] = ["No stub matches \(request)"]
    if !request.body.isEmpty {
      let text: String? = String(validating: request.body, as: UTF8.self)
      lines.append("Its body: \(shortened(text ?? "\(request.body.count) bytes"))")
    }
    if let (stub, differences): (Stub, [Difference]) = nearest(to: request, among: stubs) {
      lines.append("The nearest stub is \(stub.pattern) (\(stub.location)). It differs in:")
      lines += differences.flatMap(rows)
      if differences.isEmpty { lines.append("  its `where` closure, which returned false") }
    } else {
      lines.append("There are no stubs.")
    }
    let method: String = request.method.uppercased()
    let hasShorthand: Bool = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"].contains(method)
    let opening: String =
      hasShorthand ? ".\(method.lowercased())(" : ".init(method: \"\(method)\", "
    lines.append("To answer it, add `stub(\(opening)\"\(address.path)\"), with: …)`.")
    return lines.joined(separator: "\n")
  }

  /// The closest path wins, then the fewest other differences, then the stub added last.
  private static func nearest(to request: StubRequest, among stubs: [Stub]) -> (Stub, [Difference])?
  {
    let address: Address = Address(request.url)
    var best: (stub: Stub, differences: [Difference])?
    var bestDistance: (Int, Int) = (.max, .max)
    for stub: Stub in stubs.reversed() {
      let pathDistance: Int = distance(path(of: stub.pattern, filledFrom: address), address.path)
      guard pathDistance <= bestDistance.0 else { continue }
      let differences: [Difference] = differences(between: stub.pattern, and: request, at: address)
      guard (pathDistance, differences.count) < bestDistance else { continue }
      best = (stub, differences)
      bestDistance = (pathDistance, differences.count)
    }
    return best
  }

  private static func differences(
    between pattern: RequestPattern, and request: StubRequest, at address: Address
  ) -> [Difference] {
    let parts: [(subject: String, expected: String?, actual: String?)] = [
      ("method", pattern.method, request.method.uppercased()),
      ("host", pattern.address?.origin, address.origin),
      ("path", path(of: pattern, filledFrom: address), address.path),
      ("query", pattern.address?.query?.text, address.query?.text),
    ]
    var differences: [Difference] = []
    for (subject, expected, actual): (String, String?, String?) in parts {
      guard let expected, expected != actual else { continue }
      differences.append(Difference(subject: subject, expected: expected, actual: actual ?? ""))
    }
    return differences
      + pattern.conditions.compactMap { (condition: Condition) in
        condition.difference(from: request, at: address)
      }
  }

  /// The pattern's path, with the request's own segments in place of the parameters that they fit.
  private static func path(of pattern: RequestPattern, filledFrom request: Address) -> String {
    guard var address: Address = pattern.address else { return request.path }
    for (index, name): (Int, String) in pattern.parameters {
      let segment: String = index < request.segments.count ? request.segments[index] : ""
      address.segments[index] = segment.isEmpty ? ":\(name)" : segment
    }
    return address.path
  }

  /// How many bytes differ between the start and the end that two texts share.
  private static func distance(_ left: String, _ right: String) -> Int {
    let start: Int = zip(left.utf8, right.utf8).prefix(while: ==).count
    let end: Int = zip(left.utf8.reversed(), right.utf8.reversed()).prefix(while: ==).count
    let shared: Int = min(start + end, left.utf8.count, right.utf8.count)
    return left.utf8.count + right.utf8.count - 2 * shared
  }

  private static func rows(_ difference: Difference) -> [String] {
    // In long values, show the place where they part.
    let shared: Int = zip(difference.expected, difference.actual).prefix(while: ==).count
    let skipped: Int = shared > valueLimit / 2 ? shared - valueLimit / 4 : 0
    let lead: String = skipped > 0 ? "…" : ""
    return [
      "  \(difference.subject)",
      "    stub:    \(lead)\(shortened(difference.expected.dropFirst(skipped)))",
      "    request: \(lead)\(shortened(difference.actual.dropFirst(skipped)))",
    ]
  }

  private static func shortened(_ text: some StringProtocol) -> String {
    text.prefix(valueLimit) + (text.dropFirst(valueLimit).isEmpty ? "" : "…")
  }
}
