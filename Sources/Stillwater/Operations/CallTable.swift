/// Who called what and got what, with a bar for the time that each call was under way.
struct CallTable {
  struct Row {
    let caller: String
    let call: String
    let result: String
    /// Only the order of these matters. A call that never ended has no end.
    let begin: Int
    let end: Int?
  }

  static let verdict: String = "No order of these calls, one at a time, gives these results."
  private static let widestCell: Int = 28

  private let rows: [Row]

  init(_ rows: [Row]) {
    self.rows = rows
  }

  var lines: [String] {
    let moments = rows.flatMap { [$0.begin, $0.end].compactMap(\.self) }.sorted()
    let cells =
      [["who", "call", "result", "when"]]
      + rows.map { row in
        let start = moments.firstIndex(of: row.begin) ?? 0
        let end = row.end.flatMap(moments.firstIndex) ?? moments.count
        let bar =
          String(repeating: " ", count: start) + "["
          + String(repeating: "-", count: end - start - 1) + (row.end == nil ? "…" : "]")
        return [row.caller, row.call, row.result].map(Self.fitted) + [bar]
      }
    let widths = (0..<3).map { column in cells.map { $0[column].count }.max() ?? 0 }
    return cells.map { row in
      "  " + zip(row, widths).map { $0 + String(repeating: " ", count: $1 - $0.count + 2) }.joined()
        + row[3]
    }
  }

  private static func fitted(_ text: String) -> String {
    let line = text.split(whereSeparator: \.isNewline).joined(separator: " ")
    return line.count > widestCell ? line.prefix(widestCell - 1) + "…" : line
  }
}
