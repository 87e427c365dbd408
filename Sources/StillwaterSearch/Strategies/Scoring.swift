extension Options {
  /// The index of the first option with the highest score.
  func indexOfHighest(_ score: (Option) -> Int) -> Int {
    var best: (index: Int, score: Int) = (0, .min)
    for (index, option) in enumerated() {
      let candidate = score(option)
      if candidate > best.score { best = (index, candidate) }
    }
    return best.index
  }
}

extension Generator {
  /// Like `value(at:seed:)`, as a number that is never negative.
  static func score(at index: Int, seed: UInt64) -> Int {
    Int(bitPattern: UInt(value(at: index, seed: seed) / 2))
  }
}
