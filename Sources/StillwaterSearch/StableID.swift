/// A hash that names something by where it came from, and so is the same under every schedule and in
/// every process. Tokens depend on how it is computed.
package struct StableID: Hashable, Sendable {
  package static let root: StableID = StableID(bits: 0)

  package let bits: UInt64

  package init(bits: UInt64) {
    self.bits = bits
  }

  /// FNV-1a, scrambled.
  package init(_ text: String) {
    let prime: UInt64 = 0x100_0000_01b3
    bits = Generator.mix(text.utf8.reduce(0xcbf2_9ce4_8422_2325) { ($0 ^ UInt64($1)) &* prime })
  }

  /// Sets and dictionaries ask for this. These bits are a hash already, and a `Hasher` would take ten times as long.
  package func _rawHashValue(seed: Int) -> Int {
    Int(truncatingIfNeeded: followed(by: seed).bits)
  }

  package func followed(by other: StableID) -> StableID {
    StableID(bits: Generator.mix(bits &* 0x9e37_79b9_7f4a_7c15 &+ other.bits &+ 1))
  }

  package func followed(by number: Int) -> StableID {
    followed(by: StableID(bits: UInt64(truncatingIfNeeded: number)))
  }
}
