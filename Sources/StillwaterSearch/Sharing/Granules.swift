/// Numbers memory in pieces so small that no two objects share one.
package enum Granules {
  /// Allocations begin at multiples of this.
  private static let size: UInt = 16

  /// It is an identifier only because those are the quickest keys.
  package static func number(of address: UInt) -> StableID {
    StableID(bits: UInt64(address / size))
  }

  package static func forEach(of addresses: Range<UInt>, _ body: (StableID) -> Void) {
    let first = addresses.lowerBound - addresses.lowerBound % size
    for address in stride(from: first, to: addresses.upperBound, by: Int(size)) {
      body(number(of: address))
    }
  }
}
