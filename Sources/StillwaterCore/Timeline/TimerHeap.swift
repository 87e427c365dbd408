import Foundation

@available(Stillwater 1, *)
private struct Entry {
  var deadline: Int64
  var sequence: Int
  /// Retained by the heap. Raw, so that moving an entry costs no reference counting.
  var element: UnsafeMutableRawPointer
}

/// A binary heap of timers, ordered by deadline and then by arrival.
@available(Stillwater 1, *)
package struct TimerHeap<Element: AnyObject>: ~Copyable {
  private var entries: UnsafeMutablePointer<Entry>?
  private var capacity: Int = 0
  private var nextSequence: Int = 0
  package private(set) var count: Int = 0

  package init() {}

  deinit {
    guard let entries else { return }
    for index: Int in 0..<count {
      Unmanaged<Element>.fromOpaque(entries[index].element).release()
    }
    free(entries)
  }

  package var first: Element? {
    guard count > 0, let entries else { return nil }
    return unsafeBitCast(entries[0].element, to: Element.self)
  }

  /// `Int64.max` when the heap is empty.
  package var firstDeadline: Int64 {
    guard count > 0, let entries else { return Int64.max }
    return entries[0].deadline
  }

  /// Every timer with its deadline, in order.
  package var sorted: [(element: Element, deadline: Int64)] {
    UnsafeBufferPointer(start: entries, count: count).sorted(by: isEarlier).map { (entry: Entry) in
      (unsafeBitCast(entry.element, to: Element.self), entry.deadline)
    }
  }

  package mutating func insert(_ element: Element, deadline: Int64) {
    if count == capacity {
      capacity = 2 * capacity + 8
      entries = realloc(entries, capacity * MemoryLayout<Entry>.stride)
        .assumingMemoryBound(to: Entry.self)
    }
    guard let entries else { return }
    let pointer: UnsafeMutableRawPointer = Unmanaged.passRetained(element).toOpaque()
    let entry: Entry = Entry(deadline: deadline, sequence: nextSequence, element: pointer)
    nextSequence += 1
    siftUp(entry, from: count, in: entries)
    count += 1
  }

  package mutating func popFirst() -> Element? {
    guard count > 0, let entries else { return nil }
    let first: Element = Unmanaged<Element>.fromOpaque(entries[0].element).takeRetainedValue()
    count -= 1
    siftDown(entries[count], count: count, in: entries)
    return first
  }
}

@available(Stillwater 1, *)
private func isEarlier(_ left: Entry, _ right: Entry) -> Bool {
  left.deadline == right.deadline ? left.sequence < right.sequence : left.deadline < right.deadline
}

@available(Stillwater 1, *)
private func siftUp(_ entry: Entry, from start: Int, in entries: UnsafeMutablePointer<Entry>) {
  var hole: Int = start
  while hole > 0 && isEarlier(entry, entries[(hole - 1) / 2]) {
    entries[hole] = entries[(hole - 1) / 2]
    hole = (hole - 1) / 2
  }
  entries[hole] = entry
}

@available(Stillwater 1, *)
private func siftDown(_ entry: Entry, count: Int, in entries: UnsafeMutablePointer<Entry>) {
  var hole: Int = 0
  while 2 * hole + 1 < count {
    var child: Int = 2 * hole + 1
    if child + 1 < count && isEarlier(entries[child + 1], entries[child]) { child += 1 }
    guard isEarlier(entries[child], entry) else { break }
    entries[hole] = entries[child]
    hole = child
  }
  entries[hole] = entry
}
