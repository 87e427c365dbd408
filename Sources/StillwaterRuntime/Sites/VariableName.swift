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
  private static func property(at address: UInt) -> String? {
    let nearest = address % objectAlignment
    for offset in stride(from: nearest, to: largestObject, by: Int(objectAlignment)) {
      let type = stillwater_peek(address - offset)
      guard HeapObject.name(ofClass: type) != nil, HeapObject.isClass(type) else { continue }
      let size = HeapObject.instanceSize(ofClass: type)
      // An existential or a metatype holds a class's metadata too, but only an object has it at the start of a block.
      guard offset < size, stillwater_block_capacity(address - offset) >= size,
        let property = HeapObject.property(at: offset, ofClass: type)
      else { continue }
      return "\(unsafeBitCast(type, to: Any.Type.self)).\(property)"
    }
    return nil
  }
}
