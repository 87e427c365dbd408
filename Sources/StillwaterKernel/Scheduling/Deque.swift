/// An array that also grows and shrinks cheaply at its front.
package struct Deque<Element> {
  /// The slots before `head` are room to grow into. What they hold is stale.
  private var storage: [Element] = []
  private var head: Int = 0

  package init() {}

  var count: Int { storage.count - head }
  package var isEmpty: Bool { count == 0 }
  package var first: Element? { isEmpty ? nil : storage[head] }
  var elements: ArraySlice<Element> { storage[head...] }

  subscript(index: Int) -> Element {
    get { storage[head + index] }
    set { storage[head + index] = newValue }
  }

  mutating func reserveCapacity(_ capacity: Int) {
    storage.reserveCapacity(capacity)
  }

  package mutating func append(_ element: Element) {
    storage.append(element)
  }

  package mutating func insert(_ element: Element, at index: Int) {
    guard index < count else { return append(element) }
    guard index == 0 else { return storage.insert(element, at: head + index) }
    if head == 0 {
      head = count / 2 + 1
      storage.insert(contentsOf: repeatElement(element, count: head), at: 0)
    }
    head -= 1
    storage[head] = element
  }

  /// Inserts at the front if no element matches.
  mutating func insert(_ element: Element, afterLast isBefore: (Element) -> Bool) {
    insert(element, at: (lastIndex(where: isBefore) ?? -1) + 1)
  }

  @discardableResult
  package mutating func remove(at index: Int) -> Element {
    // A line of one is the usual case, and taking the last element is far cheaper than the general way.
    if storage.count == 1 { return storage.removeLast() }
    guard index <= count / 2 else { return storage.remove(at: head + index) }
    for slot in stride(from: head + index, to: head, by: -1) { storage.swapAt(slot, slot - 1) }
    let element = storage[head]
    head += 1
    if isEmpty || head > count + 32 {
      storage.removeFirst(head)
      head = 0
    }
    return element
  }

  /// Removes an element without moving the rest: the last takes its place.
  mutating func swapRemove(at index: Int) -> Element {
    storage.swapAt(head + index, storage.count - 1)
    return remove(at: count - 1)
  }

  func lastIndex(where isWanted: (Element) -> Bool) -> Int? {
    (0..<count).last { isWanted(storage[head + $0]) }
  }

  package func withBuffer<Result>(_ body: (UnsafeBufferPointer<Element>) -> Result) -> Result {
    storage.withUnsafeBufferPointer { body(UnsafeBufferPointer(rebasing: $0[head...])) }
  }
}
