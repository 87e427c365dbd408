/// The first index below `count` with the highest score.
func indexOfHighest(count: Int, score: (Int) -> Int) -> Int {
  var best: Int = 0
  var bestScore: Int = score(0)
  // A `while` loop, because iterating over a range is slow in a debug build.
  var index: Int = 1
  while index < count {
    let candidate: Int = score(index)
    if candidate > bestScore {
      best = index
      bestScore = candidate
    }
    index += 1
  }
  return best
}

extension Generator {
  /// Like `value(at:seed:)`, as a number that is never negative.
  static func score(at index: Int, seed: UInt64) -> Int {
    Int(bitPattern: UInt(value(at: index, seed: seed) / 2))
  }
}
