/// The steps of a trace that matter, as lines of a report.
@available(Stillwater 1, *)
struct TraceTable {
  private struct Entry {
    var time: Int64
    var who: String
    var lane: String
    var symbol: Symbol
    var isForced: Bool
    var isTask: Bool
  }

  private static let rowLimit: Int = 30

  private var entries: [Entry] = []
  private let droppedCount: Int

  /// Leaves out steps that run none of the user's code, unless there are no symbols to tell by.
  init(rows: [TraceRow], droppedCount: Int, symbolizer: Symbolizer) {
    self.droppedCount = droppedCount
    let symbols: [Symbol?] = rows.map { (row: TraceRow) in
      switch row.event {
      case .step(let place): symbolizer.symbol(for: place)
      case .note(let text): Symbol(function: text)
      }
    }
    let hasSymbols: Bool = zip(rows, symbols).contains { (row: TraceRow, symbol: Symbol?) in
      if case .step(let place) = row.event {
        symbol != nil && !place.addresses.isEmpty
      } else {
        false
      }
    }
    for (row, symbol) in zip(rows, symbols) {
      guard row.isForced || symbol != nil || (!hasSymbols && row.who != nil) else { continue }
      add(
        Entry(
          time: row.time, who: row.who ?? "timer", lane: row.lane ?? "", symbol: symbol ?? Symbol(),
          isForced: row.isForced, isTask: row.isTask))
    }
  }

  var lines: [String] {
    guard !entries.isEmpty else { return [] }
    let shown: [Int] = shownIndices
    let hasLanes: Bool = shown.contains { (index: Int) in !entries[index].lane.isEmpty }
    var rows: [[String]] = [["", "time", "who", hasLanes ? "on" : "", "where", "", ""]]
    for index: Int in shown {
      let entry: Entry = entries[index]
      rows.append([
        "\(index + 1)", formatTime(entry.time), entry.who, entry.lane, entry.symbol.function,
        entry.symbol.line,
        entry.isForced ? "← forced" : "",
      ])
    }
    var lines: [String] = table(rows, flexible: 4)
    for (position, index) in shown.enumerated().dropFirst().reversed() {
      let gap: Int = index - shown[position - 1] - 1
      if gap > 0 { lines.insert("… \(counted(gap, "more step"))", at: position + 1) }
    }
    return droppedCount > 0
      ? lines + ["(\(droppedCount) steps in the middle were not kept.)"] : lines
  }

  /// Merges a task's step into the one just before it, if the reader could not tell them apart or
  /// that one ran none of the user's code.
  private mutating func add(_ entry: Entry) {
    var entry: Entry = entry
    if let last: Entry = entries.last, last.who == entry.who, last.time == entry.time {
      let isRepeat: Bool = entry.isTask && last.lane == entry.lane && last.symbol == entry.symbol
      if last.symbol == Symbol() || (isRepeat && !entry.symbol.line.isEmpty) {
        entry.isForced = entry.isForced || last.isForced
        entries.removeLast()
      }
    }
    entries.append(entry)
  }

  /// A long trace keeps its start, its end, and the steps around its last few forced choices.
  private var shownIndices: [Int] {
    guard entries.count > Self.rowLimit else { return Array(entries.indices) }
    var kept: Set<Int> = Set(entries.indices.prefix(3)).union(entries.indices.suffix(10))
    for index: Int in entries.indices.filter({ entries[$0].isForced }).suffix(5) {
      kept.formUnion(index - 1...index + 1)
    }
    return kept.filter(entries.indices.contains).sorted()
  }
}
