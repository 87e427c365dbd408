import Foundation

/// A seeded generator (SplitMix64) that damages files.
struct Mutator: RandomNumberGenerator {
  var seed: UInt64

  mutating func next() -> UInt64 {
    seed &+= 0x9E37_79B9_7F4A_7C15
    var value = (seed ^ (seed >> 30)) &* 0xBF58_476D_1CE4_E5B9
    value = (value ^ (value >> 27)) &* 0x94D0_49BB_1331_11EB
    return value ^ (value >> 31)
  }

  /// Cuts, overwrites, removes, repeats or inserts bytes, up to three times.
  mutating func damage(_ data: Data) -> Data {
    var bytes = Array(data)
    for _ in 0..<Int.random(in: 1...3, using: &self) where !bytes.isEmpty {
      let start = Int.random(in: bytes.indices, using: &self)
      let range = start..<min(bytes.count, start + Int.random(in: 1...8, using: &self))
      switch Int.random(in: 0..<5, using: &self) {
      case 0: bytes.removeSubrange(start...)
      case 1: bytes[start] = UInt8.random(in: 0...255, using: &self)
      case 2: bytes.removeSubrange(range)
      case 3: bytes.insert(contentsOf: bytes[range], at: start)
      default:
        let pieces = ["\r", "\n", ":", " ", "-1", "\0", "99999999999999999999", "HTTP/", "\""]
        bytes.insert(contentsOf: pieces.randomElement(using: &self)!.utf8, at: start)
      }
    }
    return Data(bytes)
  }
}
