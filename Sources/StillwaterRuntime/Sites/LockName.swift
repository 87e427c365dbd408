/// Finds the property or the static that holds a lock.
///
/// A lock knows nothing of its owner. So this looks through the objects that the statics and a waiter's stack lead to.
@available(Stillwater 1, *)
struct LockName {
  private struct Holder {
    let address: UInt
    /// Set if it is of a class of the user's.
    private(set) var property: (type: Any.Type, symbol: String, name: String)?

    init(_ object: HeapObject, at offset: UInt) {
      address = object.address
      guard let type = object.type, let symbol = HeapObject.name(ofClass: type),
        Author(ofSymbol: symbol).usersFunction != nil,
        let name = HeapObject.property(at: offset, ofClass: type)
      else { return }
      property = (unsafeBitCast(type, to: Any.Type.self), symbol, name)
    }
  }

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
      // Several objects may have the address, and only one of the user's gives a name.
      let holders = holders(of: held)
      guard let holder = holders.first(where: { $0.property != nil }) ?? holders.first else {
        break
      }
      held = holder.address
      guard let (type, symbol, property) = holder.property else { continue }
      path = ".\(property)\(path)"
      name = "\(type)\(path)"
      guard LockHelpers.includeMethod(ofClass: symbol) else { break }
    }
    return name
  }

  /// The objects that `address` is inside, and then those that point to it.
  private func holders(of address: UInt) -> [Holder] {
    let instances = objects.filter { $0.type != nil && $0.address != address }
    return instances.filter { address &- $0.address < $0.capacity }
      .map { Holder($0, at: address - $0.address) }
      + instances.compactMap { object in
        object.fields.firstIndex(of: address).map {
          Holder(object, at: HeapObject.headerSize + UInt($0) * 8)
        }
      }
  }
}
