/// The address of one of the user's objects, as the key of a dictionary that a step looks in.
@usableFromInline
package struct Address: Hashable {
  @usableFromInline package let pointer: UnsafeMutableRawPointer

  @inlinable
  package init(_ pointer: UnsafeRawPointer) {
    self.pointer = UnsafeMutableRawPointer(mutating: pointer)
  }

  @inlinable
  package static func == (left: Address, right: Address) -> Bool { left.pointer == right.pointer }

  /// What `Dictionary` asks for. The standard hash guards against keys chosen by an attacker, and
  /// takes longer than most of the calls that are looked up here.
  @inlinable
  package func _rawHashValue(seed: Int) -> Int {
    Int(truncatingIfNeeded: (UInt64(UInt(bitPattern: pointer)) &* 0x9e37_79b9_7f4a_7c15) >> 32)
  }
}
