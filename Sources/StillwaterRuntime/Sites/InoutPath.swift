import CInterpose

/// Tells what an `inout` use really changes from what only leads to it.
///
/// For `pointer.pointee.count += 1`, or `&storage.value` in a type that cannot be copied, the compiler calls each part
/// of the path a write. But other parts of that value may have locks of their own, and a reference is only read.
@available(Stillwater 1, *)
enum InoutPath {
  private static let announcement: String = "__tsan_external_write"
  private static let longestPath: UInt = 256

  /// Whether the announcement that returns to `code` is followed by another, with only steps of a path between.
  static func goesOn(after code: UInt) -> Bool {
    let end = min(code + longestPath, SymbolTable.extent(at: code - 1)?.upperBound ?? code)
    var (next, target) = (code, UInt(0))
    while true {
      let stub = stillwater_next_call(&next, end, &target).map { String(cString: $0) }
      guard target != 0, let name = stub ?? SymbolTable.name(at: target) else { return false }
      if name == announcement { return true }
      if !isStep(name) { return false }
    }
  }

  /// The user's own accessors are instrumented. What one of the standard library's changes is not seen again.
  private static func isStep(_ function: String) -> Bool {
    ["__tsan_read", "swift_beginAccess", "swift_retain", "swift_release"].contains(
      where: function.hasPrefix)
      || (function.hasSuffix("vM") && Author(ofSymbol: function).usersFunction != nil)
  }
}
