/// Stubs by address, so that a request is compared only with those that are for its URL.
@available(Stillwater 1, *)
struct StubTable {
  /// A stub and its place in the order of adding.
  typealias Entry = (rank: Int, stub: Stub)

  /// The parts of an address that a pattern leaves open. Many patterns share few shapes.
  private struct Shape: Hashable {
    let hasOrigin: Bool
    let hasQuery: Bool
    let parameters: Set<Int>

    func blankingOpenParts(of address: Address) -> Address {
      var key: Address = address
      if !hasOrigin { key.origin = nil }
      if !hasQuery { key.query = nil }
      for index: Int in parameters where index < key.segments.count {
        key.segments[index] = ""
      }
      return key
    }
  }

  private(set) var all: [Stub] = []
  private var byAddress: [Shape: [Address: [Entry]]] = [:]
  private var forAnyAddress: [Entry] = []

  mutating func add(_ stub: Stub) {
    let entry: Entry = (all.count, stub)
    all.append(stub)
    guard let address: Address = stub.pattern.address else { return forAnyAddress.append(entry) }
    let shape: Shape = Shape(
      hasOrigin: address.origin != nil, hasQuery: address.query != nil,
      parameters: Set(stub.pattern.parameters.keys))
    byAddress[shape, default: [:]][address, default: []].append(entry)
  }

  /// The stubs whose address fits, in lists that are each in the order of adding.
  func candidates(for address: Address) -> Candidates {
    var lists: [ArraySlice<Entry>] = [forAnyAddress[...]]
    for (shape, entries): (Shape, [Address: [Entry]]) in byAddress {
      lists.append(entries[shape.blankingOpenParts(of: address), default: []][...])
    }
    return Candidates(lists: lists)
  }
}

@available(Stillwater 1, *)
extension StubTable {
  /// Merges lists of stubs, newest first, without looking further than it is asked to.
  struct Candidates: Sequence, IteratorProtocol {
    fileprivate var lists: [ArraySlice<Entry>]

    mutating func next() -> Stub? {
      let newest: Int? = lists.indices.max { (left: Int, right: Int) in
        (lists[left].last?.rank ?? -1) < (lists[right].last?.rank ?? -1)
      }
      guard let newest else { return nil }
      return lists[newest].popLast()?.stub
    }
  }
}
