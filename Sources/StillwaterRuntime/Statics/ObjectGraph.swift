import CInterpose

/// The objects that some words lead to.
///
/// It reads only memory that is in use: stored properties, and the filled slots of arrays, sets and dictionaries.
/// The rest of a block has whatever was there before, which may be the address of an unrelated object.
@available(Stillwater 1, *)
struct ObjectGraph {
  /// Enough for a singleton and its parts, and few enough to look through after each run.
  private static let objectLimit: Int = 1_000
  private static let mostWordsRead: UInt = 512

  /// Each with the number of references that lead to it from the first words.
  private(set) var depths: [HeapObject: Int] = [:]

  /// It stops at a task, whose contents are its own, and at a closure unless it is `throughClosures`.
  init(from roots: [UInt], depth limit: Int, throughClosures: Bool = false) {
    var (seen, words) = (Set<UInt>(), roots)
    for depth in 1...limit where depths.count < Self.objectLimit {
      let new = words.filter { seen.insert($0).inserted }.compactMap(HeapObject.init)
        .filter { depths[$0] == nil }
      for object in new { depths[object] = depth }
      words = new.filter { throughClosures ? $0.type == nil && !$0.isTask : $0.type != nil }
        .flatMap(Self.contents)
    }
  }

  /// The nearest few kilobytes. They are read in pieces, since the stack may end among them.
  static func words(onStackFrom frame: UnsafeRawPointer) -> [UInt] {
    let start = UInt(bitPattern: frame)
    return stride(from: start, to: start + 6_144, by: 256).flatMap { read($0, upTo: $0 + 256) }
  }

  private static func contents(of object: HeapObject) -> [UInt] {
    let start = object.address
    let end = start + object.capacity
    guard let type = object.type else { return read(start + 16, upTo: end) }
    let name = HeapObject.name(ofClass: type) ?? ""
    let fields = object.fields
    if name.hasPrefix("$ss23_ContiguousArrayStorage"), fields.count == 2 {
      return elements(
        from: start + 32, to: end, stride: HeapObject.stride(ofArgument: 0, ofClass: type),
        at: 0..<min(fields[0], mostWordsRead))
    }
    let isSet = name.hasPrefix("$ss11_SetStorage")
    guard isSet || name.hasPrefix("$ss18_DictionaryStorage"), let values = fields.last,
      fields.count > 2
    else {
      return Author(ofSymbol: name) == .stillwater ? [] : fields
    }
    // A table has a power of two of slots, and a bit for each after its stored properties.
    let (capacity, bits) = (UInt(1) << (fields[2] & 0x3f), start + 16 + UInt(fields.count) * 8)
    let filled = (0..<min(capacity, 64)).filter { [word = stillwater_peek(bits)] in
      word >> $0 & 1 == 1
    }
    return elements(
      from: values, to: end, stride: HeapObject.stride(ofArgument: isSet ? 0 : 1, ofClass: type),
      at: filled)
  }

  private static func elements(
    from start: UInt, to end: UInt, stride bytes: UInt, at slots: some Sequence<UInt>
  ) -> [UInt] {
    // An element that holds a reference takes whole words.
    guard bytes % 8 == 0 else { return [] }
    let stride = Int(min(bytes / 8, mostWordsRead))
    let words = read(start, upTo: end)
    return slots.flatMap { words.dropFirst(Int($0) * stride).prefix(stride) }
  }

  static func read(_ start: UInt, upTo end: UInt) -> [UInt] {
    var words = [UInt](
      repeating: 0, count: end > start ? Int(min((end - start) / 8, mostWordsRead)) : 0)
    return stillwater_read(&words, start, UInt(words.count * 8)) ? words : []
  }
}
