/// A binary heap of timers, ordered by deadline and then by arrival.
package struct TimerHeap<Element> {
  private struct Entry {
    let deadline: Int64
    let arrival: Int
    let element: Element

    func isBefore(_ other: Entry) -> Bool {
      (deadline, arrival) < (other.deadline, other.arrival)
    }
  }

  private var entries: [Entry] = []
  private var arrivalCount: Int = 0

  package init() {}

  package var count: Int { entries.count }
  package var first: Element? { entries.first?.element }

  /// `Int64.max` when the heap is empty.
  package var firstDeadline: Int64 { entries.isEmpty ? .max : entries[0].deadline }

  /// Every timer with its deadline, in order.
  package var sorted: [(element: Element, deadline: Int64)] {
    entries.sorted { $0.isBefore($1) }.map { ($0.element, $0.deadline) }
  }

  package mutating func insert(_ element: Element, deadline: Int64) {
    entries.append(Entry(deadline: deadline, arrival: arrivalCount, element: element))
    arrivalCount += 1
    var child: Int = count - 1
    while child > 0, entries[child].isBefore(entries[(child - 1) / 2]) {
      entries.swapAt(child, (child - 1) / 2)
      child = (child - 1) / 2
    }
  }

  package mutating func popFirst() -> Element? {
    guard !entries.isEmpty else { return nil }
    entries.swapAt(0, count - 1)
    let first: Element = entries.removeLast().element
    var parent: Int = 0
    while let child: Int = earlierChild(of: parent), entries[child].isBefore(entries[parent]) {
      entries.swapAt(parent, child)
      parent = child
    }
    return first
  }

  private func earlierChild(of parent: Int) -> Int? {
    let (left, right) = (2 * parent + 1, 2 * parent + 2)
    guard left < count else { return nil }
    return right < count && entries[right].isBefore(entries[left]) ? right : left
  }
}
