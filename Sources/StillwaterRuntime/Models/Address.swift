/// The address of one of the user's objects, as the key of a dictionary that a step looks in.
struct Address: Hashable {
  let pointer: UnsafeMutableRawPointer

  init(_ pointer: UnsafeRawPointer) {
    self.pointer = UnsafeMutableRawPointer(mutating: pointer)
  }

  /// What `Dictionary` asks for. The standard hash guards against keys chosen by an attacker, and
  /// takes longer than most of the calls that are looked up here.
  func _rawHashValue(seed: Int) -> Int {
    Int(truncatingIfNeeded: (UInt64(UInt(bitPattern: pointer)) &* 0x9e37_79b9_7f4a_7c15) >> 32)
  }
}
