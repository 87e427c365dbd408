import CInterpose

/// Finds out what the variable at an address is called.
@available(Stillwater 1, *)
enum VariableName {
  private static let objectAlignment: UInt = 16
  private static let largestObject: UInt = 2_048

  /// A static's symbol, or a name such as `Cache.entries`. A captured variable has none at run time.
  static func at(_ address: UInt) -> String? {
    SymbolTable.name(at: address) ?? property(at: address)
  }

  static func readable(_ name: String) -> String {
    guard name.hasPrefix("$") else { return name }
    return FunctionName.demangled([name])[0].split(separator: " ").last
      .flatMap { $0.hasPrefix("$") ? nil : String($0) } ?? "a variable"
  }

  /// Looks back from the address for the header of the object that it is in.
  ///
  /// An existential or a metatype holds a class's metadata too, and the words around it may be anything. But objects
  /// do not nest, so the outermost header is the true one, unless a freed object has left it behind.
  private static func property(at address: UInt) -> String? {
    let offsets = stride(
      from: address % objectAlignment, to: largestObject, by: Int(objectAlignment))
    let candidates = offsets.compactMap { offset in
      property(at: offset, ofHeader: address - offset).map { (header: address - offset, name: $0) }
    }
    return (candidates.last { HeapObject.hasLiveCounts(at: $0.header) } ?? candidates.first)?.name
  }

  private static func property(at offset: UInt, ofHeader header: UInt) -> String? {
    let type = stillwater_peek(header)
    guard HeapObject.name(ofClass: type) != nil, HeapObject.isClass(type) else { return nil }
    let size = HeapObject.instanceSize(ofClass: type)
    guard offset < size, stillwater_block_capacity(header) >= size else { return nil }
    return HeapObject.property(at: offset, ofClass: type)
      .map { "\(unsafeBitCast(type, to: Any.Type.self)).\($0)" }
  }
}
