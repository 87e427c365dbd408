extension Duration {
  /// Whole nanoseconds, rounded up: zero if negative, and `Int64.max` if there are too many.
  package var saturatedNanoseconds: Int64 {
    if self <= .zero { return 0 }
    if self >= .nanoseconds(Int64.max) { return Int64.max }
    let (seconds, attoseconds): (Int64, Int64) = components
    return seconds * 1_000_000_000 + (attoseconds + 999_999_999) / 1_000_000_000
  }
}
