/// Arguments to compare calls with.
///
/// A tuple cannot be `Equatable`, and no generic constraint accepts one with labels, so the
/// comparison is put together at run time.
@available(Stillwater 1, *)
struct ArgumentPattern {
  let matches: (Any) -> Bool

  /// Returns `nil` if some part of `expected` cannot be compared.
  init?(_ expected: Any) {
    if let equatable: any Equatable = expected as? any Equatable {
      matches = Self.comparison(with: equatable)
      return
    }
    let mirror: Mirror = Mirror(reflecting: expected)
    // An optional gets here if its type is not `Equatable`: `(any Error)?` may still be nil.
    guard mirror.displayStyle == .tuple || mirror.displayStyle == .optional else { return nil }
    let parts: [ArgumentPattern] = mirror.children.compactMap { ArgumentPattern($0.value) }
    guard parts.count == mirror.children.count else { return nil }
    matches = { (actual: Any) -> Bool in
      let other: Mirror = Mirror(reflecting: actual)
      guard other.displayStyle == mirror.displayStyle, other.children.count == parts.count else {
        return false
      }
      return zip(parts, other.children).allSatisfy { (part: ArgumentPattern, child: Mirror.Child) in
        part.matches(child.value)
      }
    }
  }

  /// What to tell a user whose arguments cannot be compared.
  static func refusal(of type: Any.Type) -> String {
    """
    Arguments of type \(type) cannot be compared. Make each of them Equatable, or pass a predicate \
    as `where:` instead of `with:`.
    """
  }

  private static func comparison<Value: Equatable>(with expected: Value) -> (Any) -> Bool {
    { (actual: Any) -> Bool in
      guard let actual: Value = actual as? Value else { return false }
      return actual == expected
    }
  }
}
