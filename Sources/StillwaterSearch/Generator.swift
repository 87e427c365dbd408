/// SplitMix64 (Steele, Lea and Flood, 2014).
///
/// Ours rather than the standard library's, so that a seed means the same on every toolchain.
package struct Generator: RandomNumberGenerator {
  private var state: UInt64

  package init(seed: UInt64) {
    state = seed
  }

  /// Scrambles a number, so that close inputs give unrelated outputs.
  package static func mix(_ input: UInt64) -> UInt64 {
    var value = input
    value = (value ^ (value >> 30)) &* 0xbf58_476d_1ce4_e5b9
    value = (value ^ (value >> 27)) &* 0x94d0_49bb_1331_11eb
    return value ^ (value >> 31)
  }

  /// A random number that depends only on a seed and an index, so that it needs no storing.
  package static func value(at index: Int, seed: UInt64) -> UInt64 {
    mix(seed &+ UInt64(bitPattern: Int64(index)) &* 0x9e37_79b9_7f4a_7c15)
  }

  package mutating func next() -> UInt64 {
    state &+= 0x9e37_79b9_7f4a_7c15
    return Self.mix(state)
  }

  /// A number from zero up to, but not including, `bound`.
  package mutating func next(below bound: Int) -> Int {
    Int(bitPattern: UInt(next() / 2)) % bound
  }

  /// Returns `nil` if no weight is above zero.
  mutating func index(weightedBy weights: [Double]) -> Int? {
    var draw = Double(next() >> 11) / Double(1 << 53) * weights.reduce(0, +)
    return weights.firstIndex { weight in
      draw -= weight
      return draw < 0
    }
  }
}
