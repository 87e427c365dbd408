/// A binary heap of timers, ordered by deadline and then by arrival.
///
/// It is inlinable because the runtime has one too, which unspecialized would be a twentieth of a short run.
@usableFromInline
package struct TimerHeap<Element> {
  @usableFromInline typealias Entry = (deadline: Int64, arrival: Int, element: Element)

  @usableFromInline var entries: [Entry] = []
  @usableFromInline var arrivalCount: Int = 0

  package init() {}

  @inlinable package var count: Int { entries.count }
  @inlinable package var first: Element? { entries.first?.element }

  /// `Int64.max` when the heap is empty.
  @inlinable package var firstDeadline: Int64 { entries.isEmpty ? .max : entries[0].deadline }

  /// Every timer with its deadline, in order.
  package var sorted: [(element: Element, deadline: Int64)] {
    entries.sorted { ($0.deadline, $0.arrival) < ($1.deadline, $1.arrival) }.map {
      ($0.element, $0.deadline)
    }
  }

  @inlinable package mutating func insert(_ element: Element, deadline: Int64) {
    entries.append((deadline: deadline, arrival: arrivalCount, element: element))
    arrivalCount += 1
    var child = count - 1
    while child > 0, isEarlier(child, than: (child - 1) / 2) {
      entries.swapAt(child, (child - 1) / 2)
      child = (child - 1) / 2
    }
  }

  @inlinable package mutating func popFirst() -> Element? {
    guard !entries.isEmpty else { return nil }
    entries.swapAt(0, count - 1)
    let first = entries.removeLast().element
    var parent = 0
    while let child = earlierChild(of: parent), isEarlier(child, than: parent) {
      entries.swapAt(parent, child)
      parent = child
    }
    return first
  }

  @inlinable func isEarlier(_ one: Int, than other: Int) -> Bool {
    (entries[one].deadline, entries[one].arrival) < (
      entries[other].deadline, entries[other].arrival
    )
  }

  @inlinable func earlierChild(of parent: Int) -> Int? {
    let (left, right) = (2 * parent + 1, 2 * parent + 2)
    guard left < count else { return nil }
    return right < count && isEarlier(right, than: left) ? right : left
  }
}
