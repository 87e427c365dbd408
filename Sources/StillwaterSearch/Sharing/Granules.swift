/// Numbers memory in pieces so small that no two objects share one.
package enum Granules {
  /// Allocations begin at multiples of this.
  private static let size: UInt = 16

  package static func number(of address: UInt) -> UInt { address / size }

  package static func numbers(of addresses: Range<UInt>) -> ClosedRange<UInt> {
    number(of: addresses.lowerBound)...number(of: addresses.upperBound - 1)
  }
}
