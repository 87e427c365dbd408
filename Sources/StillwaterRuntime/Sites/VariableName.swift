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
    let text = Toolchain.run("swift-demangle", ["--simplified", "--compact"], lines: [name])
    return text.split(whereSeparator: \.isWhitespace).last.map(String.init) ?? "a variable"
  }

  /// Looks back from the address for the header of the object that it is in.
  private static func property(at address: UInt) -> String? {
    let nearest = address % objectAlignment
    for offset in stride(from: nearest, to: largestObject, by: Int(objectAlignment)) {
      let type = stillwater_peek(address - offset)
      guard let metadata = UnsafeRawPointer(bitPattern: type),
        HeapObject.name(ofClass: type) != nil, HeapObject.isClass(type)
      else { continue }
      let size = HeapObject.instanceSize(ofClass: type)
      guard offset < size, beginsBlock(address - offset, ofAtLeast: size),
        let name = stillwater_property_name(metadata, Int(offset))
      else {
        continue
      }
      let property = String(cString: name).replacing("$__lazy_storage_$_", with: "")
      return "\(unsafeBitCast(type, to: Any.Type.self)).\(property)"
    }
    return nil
  }

  /// An existential or a metatype holds a class's metadata too, but only an object has it at the start of a block.
  /// The allocator keeps a block's size in the word before it, and marks the next block's to say that this one is in use.
  private static func beginsBlock(_ start: UInt, ofAtLeast size: UInt) -> Bool {
    let length = stillwater_peek(start - 8) & ~7
    return length % objectAlignment == 0 && (size + 8..<1 << 32).contains(length)
      && stillwater_peek(start - 8 + length) & 1 == 1
  }
}
