/// The steps of a trace that matter, as lines of a report.
struct TraceTable {
  private struct Entry {
    var time: Int64
    var who: String
    var symbol: Symbol
    var isForced: Bool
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
          time: row.time, who: row.who ?? "", symbol: symbol ?? Symbol(), isForced: row.isForced))
    }
  }

  var lines: [String] {
    guard !entries.isEmpty else { return [] }
    let shown: [Int] = shownIndices
    var rows: [[String]] = [["", "time", "who", "where", "", ""]]
    for index: Int in shown {
      let entry: Entry = entries[index]
      rows.append([
        "\(index + 1)", formatTime(entry.time), entry.who, entry.symbol.function, entry.symbol.line,
        entry.isForced ? "← forced" : "",
      ])
    }
    var lines: [String] = table(rows, flexible: 3)
    for (position, index) in shown.enumerated().dropFirst().reversed() {
      let gap: Int = index - shown[position - 1] - 1
      if gap > 0 { lines.insert("… \(counted(gap, "more step"))", at: position + 1) }
    }
    return droppedCount > 0
      ? lines + ["(\(droppedCount) steps in the middle were not kept.)"] : lines
  }

  /// Merges a step into the one before if the reader could not tell them apart.
  private mutating func add(_ entry: Entry) {
    guard let last: Entry = entries.last, last.who == entry.who, last.time == entry.time,
      last.symbol == Symbol() || (last.symbol == entry.symbol && !last.symbol.line.isEmpty)
    else { return entries.append(entry) }
    entries[entries.count - 1].symbol = entry.symbol
    entries[entries.count - 1].isForced = last.isForced || entry.isForced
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
