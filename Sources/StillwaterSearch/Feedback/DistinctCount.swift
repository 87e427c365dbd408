/// Counts different hashes in bounded memory. The count is exact up to 16,384. Beyond that it is an estimate
/// from an ever smaller sample (Wegman's adaptive sampling; Flajolet, 1990), within about one per cent.
package struct DistinctCount {
  private static let limit: Int = 16_384

  private var sample: Set<UInt64> = []
  /// The sample has the hashes that end in this many zeros.
  private var depth: Int = 0

  package init() {}

  package var count: Int { sample.count << depth }

  /// Returns whether the hash is known to be new.
  @discardableResult
  package mutating func insert(_ hash: UInt64) -> Bool {
    let hash = Generator.mix(hash)
    guard hash.trailingZeroBitCount >= depth, sample.insert(hash).inserted else { return false }
    if sample.count > Self.limit {
      depth += 1
      sample = sample.filter { $0.trailingZeroBitCount >= depth }
    }
    return true
  }
}
