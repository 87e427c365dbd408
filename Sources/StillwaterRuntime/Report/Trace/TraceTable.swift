/// A trace as lines of text.
@available(Stillwater 1, *)
struct TraceTable {
  let trace: Trace
  let fold: Fold
  /// Long rows are clipped to share about this many lines.
  var lineLimit: Int?

  var lines: [String] {
    guard !trace.entries.isEmpty else { return [] }
    let lineWidth = fold.shown.map { trace.entries[$0].symbol.line.count }.max() ?? 0
    let share = lineLimit.map { max(2, $0 / fold.shown.count) }
    let rows = fold.stretches.map { entries, isShown in
      isShown ? entries.map { cells(of: $0, lineWidth: lineWidth, lineLimit: share) } : []
    }
    let hasLanes = rows.joined().contains { !$0[3].isEmpty }
    let heading = ["", "time", "who", hasLanes ? "on" : "", "where", ""]
    let table: Table = Table(fitting: [heading] + rows.joined(), flexible: 2..<5)
    var lines = table.lines(of: heading)
    for (stretch, rows) in zip(fold.stretches, rows) {
      lines += rows.flatMap(table.lines)
      if !stretch.isShown { lines.append("… \(counted(stretch.entries.count, "more step"))") }
    }
    guard trace.droppedCount > 0 else { return lines }
    return lines + ["(\(trace.droppedCount) steps in the middle were not kept.)"]
  }

  /// The line and the mark are one cell, so that a mark is never alone on its line.
  private func cells(of index: Int, lineWidth: Int, lineLimit: Int?) -> [String] {
    let entry = trace.entries[index]
    let gap = lineWidth > 0 ? lineWidth - entry.symbol.line.count + 2 : 0
    let mark = entry.isForced ? String(repeating: " ", count: gap) + "← forced" : ""
    return [
      "\(index + 1)", formatTime(roughly: entry.row.time), entry.who, entry.lane,
      lineLimit.map { clipped(entry.symbol.label, toLines: $0) } ?? entry.symbol.label,
      entry.symbol.line + mark,
    ]
  }
}
