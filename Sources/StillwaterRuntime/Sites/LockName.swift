/// Finds the property or the static that holds a lock.
///
/// A lock knows nothing of its owner. So this looks through the objects that the statics and a waiter's stack lead to.
@available(Stillwater 1, *)
struct LockName {
  /// From a waiter's `self` to its wrapper, to the `NSLock` in that.
  private static let depth: Int = 3

  /// Nearest first.
  private let objects: [HeapObject]

  init(searchingStacksFrom frames: [UnsafeRawPointer]) {
    let roots =
      frames.flatMap(ObjectGraph.words(onStackFrom:))
      + StaticTable.shared.variables.compactMap(\.firstWord)
    objects = ObjectGraph(from: roots, depth: Self.depth).depths.sorted { $0.value < $1.value }
      .map(\.key)
  }

  /// Such as `Account.lock`. A type that only wraps a lock is told by its own holder, as in `Cache.state.lock`.
  func of(_ lock: UnsafeRawPointer) -> String? {
    var held = UInt(bitPattern: lock)
    if let symbol = SymbolTable.name(at: held) { return VariableName.readable(symbol) }
    var (name, path): (String?, String) = (nil, "")
    for _ in 0..<Self.depth {
      if let variable = StaticTable.shared.variables.first(where: { $0.firstWord == held }) {
        return VariableName.readable(variable.name) + path
      }
      guard let (holder, offset) = holder(of: held), let type = holder.type else { break }
      held = holder.address
      guard let symbol = HeapObject.name(ofClass: type),
        Author(ofSymbol: symbol).usersFunction != nil,
        let property = HeapObject.property(at: offset, ofClass: type)
      else { continue }
      path = ".\(property)\(path)"
      name = "\(unsafeBitCast(type, to: Any.Type.self))\(path)"
      guard LockHelpers.includeMethod(ofClass: symbol) else { break }
    }
    return name
  }

  /// The object that `address` is inside, or else one that points to it.
  private func holder(of address: UInt) -> (object: HeapObject, offset: UInt)? {
    let instances = objects.filter { $0.type != nil && $0.address != address }
    if let object = instances.first(where: { address &- $0.address < $0.capacity }) {
      return (object, address - object.address)
    }
    return instances.lazy.compactMap { object in
      object.fields.firstIndex(of: address).map { (object, HeapObject.headerSize + UInt($0) * 8) }
    }.first
  }
}
