import CInterpose

/// The atomics that a step has read since it last wrote anything or waited, and how often it has found each as it was.
///
/// A loop that gets nothing new and changes nothing is spinning. This goes by counts alone, so that it is the same in
/// every run and every process.
struct Rereads {
  private struct Entry {
    let address: UInt
    let slot: Int
    var value: UInt64?
    var count: Int = 0
  }

  /// A loop that reads more than this many is searching through them.
  private static let limit: Int = 16

  private var entries: [Entry] = []
  /// The index of the entry whose operation has begun.
  private var current: Int = 0
  private var writeCount: UInt32 = 0

  var addresses: [UInt] { entries.map(\.address) }
  var longest: Int { entries.map(\.count).max() ?? 0 }

  mutating func clear() {
    if !entries.isEmpty { entries.removeAll(keepingCapacity: true) }
  }

  /// Returns how often the site has found the atomic as it was.
  mutating func begin(at address: UInt, from slot: Int) -> Int {
    if exchange(&writeCount, with: stillwater_write_count()) != writeCount { clear() }
    let known = entries.firstIndex { $0.address == address && $0.slot == slot }
    if known == nil {
      if entries.count == Self.limit { clear() }
      entries.append(Entry(address: address, slot: slot))
    }
    current = known ?? entries.count - 1
    return entries[current].count
  }

  /// Returns that count, before this operation and after it.
  mutating func end(finding value: UInt64, hasChanged: Bool) -> (before: Int, after: Int) {
    guard current < entries.count else { return (0, 0) }
    let before = longest
    guard !hasChanged, exchange(&entries[current].value, with: value) ?? value == value else {
      clear()
      return (before, 0)
    }
    entries[current].count += 1
    // Only the first of a loop's reads to get so far speaks for the loop.
    return entries[current].count > before ? (before, before + 1) : (0, 0)
  }
}
