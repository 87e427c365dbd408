import CInterpose

/// A live Swift object, recognized from a word of memory whose type is not known.
///
/// A block that has been freed is not taken for one, since the allocator overwrites its first word.
@available(Stillwater 1, *)
struct HeapObject: Hashable {
  /// The first word of the metadata of a closure's context, of a box, and of an error.
  private static let contextKinds: [UInt] = [0x400, 0x500, 0x501]
  private static let taskKind: UInt = 0x502
  /// An enum or a `String` keeps flags in the other bits of a reference.
  private static let addressBits: UInt = 0x00ff_ffff_ffff_fff8
  private static let lowestAddress: UInt = 0x1_0000
  /// Offsets in a class's metadata, where there is no Objective-C.
  private static let instanceSizeOffset: UInt = 24
  private static let descriptorOffset: UInt = 40
  /// In a class's descriptor.
  private static let countsOffset: UInt = 28
  /// In the table of value witnesses, to which the word before a type's metadata leads.
  private static let strideOffset: UInt = 72
  /// Flags in an object's second word. The runtime sets the first in every word that holds the counts themselves.
  private static let isPureSwift: UInt = 1
  private static let isDeinitializing: UInt = 1 << 32
  private static let hasCountsElsewhere: UInt = 1 << 63

  static let headerSize: UInt = 16

  let address: UInt
  /// The metadata, if it is an instance of a class.
  private(set) var type: UInt?
  let isTask: Bool

  init?(referredToBy word: UInt) {
    address = word & Self.addressBits
    guard address >= Self.lowestAddress, address % 16 == 0 else { return nil }
    let metadata = stillwater_peek(address)
    guard metadata >= Self.lowestAddress else { return nil }
    let kind = stillwater_peek(metadata)
    isTask = kind == Self.taskKind
    guard !isTask, !Self.contextKinds.contains(kind) else { return }
    guard Self.isClass(metadata) else { return nil }
    type = metadata
  }

  /// Whether `word` may point to something that can be freed.
  static func mayBeOnHeap(_ word: UInt) -> Bool {
    var byte: UInt8 = 0
    var base: UInt = 0
    let address = word & addressBits
    return address >= lowestAddress && stillwater_image_of(address, &base) == nil
      && stillwater_read(&byte, address, 1)
  }

  /// The word before a type's metadata is the same for every class.
  static func isClass(_ metadata: UInt) -> Bool {
    let known = unsafeBitCast(SymbolTable.self as Any.Type, to: UInt.self)
    return stillwater_peek(metadata) == 0
      && stillwater_peek(metadata &- 8) == stillwater_peek(known - 8)
  }

  /// Whether the second word at `address` can be the reference counts of an object whose end has not begun.
  static func hasLiveCounts(at address: UInt) -> Bool {
    let counts = stillwater_peek(address + 8)
    return counts & hasCountsElsewhere != 0
      || counts & (isPureSwift | isDeinitializing) == isPureSwift
  }

  /// The mangled name of a class, with which those of its methods begin.
  static func name(ofClass metadata: UInt) -> String? {
    SymbolTable.name(at: stillwater_peek(metadata &+ descriptorOffset))
      .flatMap { $0.hasSuffix("CMn") ? String($0.dropLast(2)) : nil }
  }

  var reference: Unmanaged<AnyObject>? {
    UnsafeRawPointer(bitPattern: address).map(Unmanaged.fromOpaque)
  }

  /// The size of an instance's stored properties, with its header.
  static func instanceSize(ofClass metadata: UInt) -> UInt {
    UInt(UInt32(truncatingIfNeeded: stillwater_peek(metadata + instanceSizeOffset)))
  }

  /// The name of the stored property that begins `offset` bytes into an instance.
  static func property(at offset: UInt, ofClass metadata: UInt) -> String? {
    UnsafeRawPointer(bitPattern: metadata).flatMap { stillwater_property_name($0, Int(offset)) }
      .map { String(cString: $0).replacing("$__lazy_storage_$_", with: "") }
  }

  /// The bytes that its block has room for.
  var capacity: UInt { stillwater_block_capacity(address) }

  /// The words of an instance's stored properties.
  var fields: [UInt] {
    let size = type.map(Self.instanceSize) ?? 0
    return ObjectGraph.read(address + Self.headerSize, upTo: address + size)
  }

  /// The stride of one of the types that a generic class of the standard library is made with.
  static func stride(ofArgument index: UInt, ofClass metadata: UInt) -> UInt {
    // The descriptor has the metadata's length in words, and then how many of the last are this class's own.
    let counts = stillwater_peek(stillwater_peek(metadata + descriptorOffset) &+ countsOffset)
    let firstArgument = (counts & 0xffff_ffff) &- (counts >> 32)
    let argument = stillwater_peek(metadata &+ (firstArgument &+ index) &* 8)
    return stillwater_peek(stillwater_peek(argument &- 8) &+ strideOffset)
  }

  /// Its class, and the classes that this inherits from.
  var types: [UInt] {
    type.map { Array(sequence(first: $0) { stillwater_peek($0 + 8) }.prefix { $0 != 0 }) } ?? []
  }
}

extension UnsafeMutableRawBufferPointer {
  /// This is a copy of the object's memory, as whole words.
  var words: [UInt] { copy() }

  func copy<Element: BinaryInteger>() -> [Element] {
    // All empty arrays share one buffer, to which this initializer would write.
    guard count >= MemoryLayout<Element>.size else { return [] }
    return [Element](unsafeUninitializedCapacity: count / MemoryLayout<Element>.size) {
      elements, filled in
      filled = count / MemoryLayout<Element>.size
      guard let from = baseAddress, let to = elements.baseAddress else { return }
      stillwater_copy_bytes(to, from, UInt(filled * MemoryLayout<Element>.size))
    }
  }
}
