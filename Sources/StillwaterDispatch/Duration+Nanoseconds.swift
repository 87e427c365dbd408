extension Duration {
  /// Whole nanoseconds, rounded up: zero if negative, and `Int64.max` if there are too many.
  ///
  /// This module is built with no flags, and every sleep comes here, so the engine compiles its own copy.
  @inlinable package var saturatedNanoseconds: Int64 {
    if self <= .zero { return 0 }
    if self
      >= Duration(secondsComponent: 9_223_372_036, attosecondsComponent: 854_775_807_000_000_000)
    {
      return Int64.max
    }
    let (seconds, attoseconds): (Int64, Int64) = components
    return seconds * 1_000_000_000 + (attoseconds + 999_999_999) / 1_000_000_000
  }
}
