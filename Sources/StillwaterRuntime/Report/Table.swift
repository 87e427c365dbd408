/// Lines up rows in columns. Nothing is cut: a cell that is too wide for its column pushes the rest of
/// its row to the right, or onto the next line.
struct Table {
  private static let gutter: Int = 2
  private static let narrowestColumn: Int = 12

  private let indent: Int
  /// Where each column begins.
  private var starts: [Int] = []

  /// Only the `flexible` columns are made narrower than their widest cell.
  init(fitting rows: [[String]], flexible: Range<Int>, indent: Int = 0) {
    self.indent = indent
    let lengths: [Set<Int>] = (rows.first ?? []).indices.map { column in
      Set(rows.map { $0[column].count })
    }
    var widths = lengths.map { min($0.max() ?? 0, reportWidth) }
    while indent + Self.span(of: widths) > reportWidth,
      let widest = flexible.clamped(to: widths.indices).max(by: { widths[$0] < widths[$1] }),
      widths[widest] > Self.narrowestColumn
    {
      widths[widest] -= 1
    }
    var start = indent
    for width in widths {
      starts.append(start)
      if width > 0 { start += width + Self.gutter }
    }
  }

  func lines(of row: [String]) -> [String] {
    var lines = [""]
    for (cell, start) in zip(row, starts) where !cell.isEmpty {
      for (index, piece) in pieces(of: cell, from: start).enumerated() {
        let used = lines[lines.count - 1].count
        // A word that would pass the margin moves to the left instead.
        let column = max(indent, min(start, reportWidth - piece.count))
        let gap = max(column - used, used > 0 ? Self.gutter : 0)
        if used == 0 || (index == 0 && used + gap + piece.count <= reportWidth) {
          lines[lines.count - 1] += String(repeating: " ", count: gap) + piece
        } else {
          lines.append(String(repeating: " ", count: column) + piece)
        }
      }
    }
    return lines
  }

  private static func span(of widths: [Int]) -> Int {
    widths.filter { $0 > 0 }.reduce(-gutter) { $0 + $1 + gutter }
  }

  /// Breaks a cell between words where it would pass the margin.
  private func pieces(of cell: String, from start: Int) -> [String] {
    let room = reportWidth - start
    guard cell.utf8.count > room || cell.contains(where: \.isNewline) else { return [cell] }
    var pieces: [String] = []
    for word in cell.split(whereSeparator: \.isWhitespace) {
      if let last = pieces.last, last.count + 1 + word.count <= room {
        pieces[pieces.count - 1] += " \(word)"
      } else {
        pieces.append(String(word))
      }
    }
    return pieces
  }
}
