/// No line of a report is wider than this, unless it is one word.
@available(Stillwater 1, *)
let reportWidth: Int = 100

/// Formats virtual time: `0s`, `300ms`, `1.5s`, `2m 30s`, `26h 1s`.
@available(Stillwater 1, *)
package func formatTime(_ nanoseconds: Int64) -> String {
  let second: Int64 = 1_000_000_000
  switch nanoseconds {
  case 0: return "0s"
  case ..<1_000: return "\(nanoseconds)ns"
  case ..<1_000_000: return decimal(nanoseconds, per: 1_000) + "µs"
  case ..<second: return decimal(nanoseconds, per: 1_000_000) + "ms"
  case ..<(60 * second): return decimal(nanoseconds, per: second) + "s"
  default: break
  }
  let minutes: Int64 = nanoseconds / (60 * second)
  let rest: Int64 = nanoseconds % (60 * second)
  var parts: [String] = []
  if minutes >= 60 { parts.append("\(minutes / 60)h") }
  if minutes % 60 > 0 { parts.append("\(minutes % 60)m") }
  if rest > 0 { parts.append(decimal(rest, per: second) + "s") }
  return parts.joined(separator: " ")
}

@available(Stillwater 1, *)
private func decimal(_ value: Int64, per unit: Int64) -> String {
  var fraction: Substring = String(unit + value % unit).dropFirst()
  while fraction.last == "0" {
    fraction.removeLast()
  }
  return fraction.isEmpty ? "\(value / unit)" : "\(value / unit).\(fraction)"
}

/// `1 run`, `2 runs`.
@available(Stillwater 1, *)
package func counted(_ count: Int, _ noun: String) -> String {
  "\(count) \(noun)\(count == 1 ? "" : "s")"
}

/// Breaks each line of `text` between words, keeping its indentation.
@available(Stillwater 1, *)
package func wrapped(_ text: String) -> [String] {
  text.split(separator: "\n", omittingEmptySubsequences: false).flatMap { (line: Substring) in
    var lines: [String] = []
    let indent: Substring = line.prefix { (character: Character) in character == " " }
    var rest: Substring = line.dropFirst(indent.count)
    let width: Int = max(20, reportWidth - indent.count)
    while rest.utf8.count > width, rest.dropFirst(width).first != nil,
      let space: Substring.Index = rest.prefix(width + 1).lastIndex(of: " ")
        ?? rest.firstIndex(of: " ")
    {
      lines.append(String(indent + rest[..<space]))
      rest = rest[space...].dropFirst()
    }
    return lines + [String(indent + rest)]
  }
}

/// Lines up rows in columns. The column at `flexible` is cut if the table would be too wide.
@available(Stillwater 1, *)
func table(_ rows: [[String]], flexible: Int, width: Int = reportWidth) -> [String] {
  var widths: [Int] = (rows.first ?? []).indices.map { (column: Int) in
    rows.map { (row: [String]) in row[column].count }.max() ?? 0
  }
  // Each column that has anything in it is followed by two spaces, except the last.
  let usedCount: Int = widths.count { (width: Int) in width > 0 }
  var excess: Int = widths.reduce(0, +) + 2 * (usedCount - 1) - width
  for column: Int in [flexible] + widths.indices.sorted(by: { widths[$0] > widths[$1] }) {
    let cut: Int = max(0, min(excess, widths[column] - 16))
    widths[column] -= cut
    excess -= cut
  }
  return rows.map { (row: [String]) -> String in
    let cells: [String] = zip(row, widths).filter { $1 > 0 }.map(fitted)
    var line: String = cells.joined(separator: "  ")
    while line.last == " " {
      line.removeLast()
    }
    return line
  }
}

@available(Stillwater 1, *)
private func fitted(_ text: String, to width: Int) -> String {
  guard text.count > width else { return text + String(repeating: " ", count: width - text.count) }
  return text.prefix(width - 1) + "…"
}
