/// No line of a report is wider than this, unless it is one word.
let reportWidth: Int = 100

/// Formats virtual time: `0s`, `300ms`, `1.5s`, `2m 30s`, `26h 1s`.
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
  let minutes = nanoseconds / (60 * second)
  let rest = nanoseconds % (60 * second)
  var parts: [String] = []
  if minutes >= 60 { parts.append("\(minutes / 60)h") }
  if minutes % 60 > 0 { parts.append("\(minutes % 60)m") }
  if rest > 0 { parts.append(decimal(rest, per: second) + "s") }
  return parts.joined(separator: " ")
}

/// The same, with at most three decimals. A jittered delay would otherwise have nine.
func formatTime(roughly nanoseconds: Int64) -> String {
  let unit: Int64 = nanoseconds >= 1_000_000_000 ? 1_000_000 : nanoseconds >= 1_000_000 ? 1_000 : 1
  return formatTime(nanoseconds / unit * unit)
}

private func decimal(_ value: Int64, per unit: Int64) -> String {
  var fraction = String(unit + value % unit).dropFirst()
  while fraction.last == "0" {
    fraction.removeLast()
  }
  return fraction.isEmpty ? "\(value / unit)" : "\(value / unit).\(fraction)"
}

/// `1 run`, `2 runs`.
package func counted(_ count: Int, _ noun: String) -> String {
  "\(count) \(noun)\(count == 1 ? "" : "s")"
}

/// An error with the name of its type.
func describe(_ error: any Error) -> String {
  let (typeName, text) = ("\(type(of: error))", "\(error)")
  return text.hasPrefix(typeName) ? text : "\(typeName): \(text)"
}

/// `a`, `a and b`, `a, b and c`.
package func listed(_ items: [String]) -> String {
  guard items.count > 1, let last = items.last else { return items.joined() }
  return "\(items.dropLast().joined(separator: ", ")) and \(last)"
}

extension String {
  var capitalizedFirst: String { prefix(1).uppercased() + dropFirst() }
}

extension [String] {
  package var withoutRepeats: [String] {
    var seen: Set<String> = []
    return filter { seen.insert($0).inserted }
  }
}

/// Leaves out the middle of a text that would take more than about `limit` lines.
func clipped(_ text: String, toLines limit: Int) -> String {
  guard text.utf8.count > limit else { return text }
  let (lineCount, length) = ((limit + 1) / 2, limit * reportWidth / 2)
  let lines = { (part: Substring) in part.split(separator: "\n", omittingEmptySubsequences: false) }
  let start = lines(text.prefix(length)).prefix(lineCount).joined(separator: "\n")
  let end = lines(text.suffix(length)).suffix(lineCount).joined(separator: "\n")
  let count = text.utf8.count - start.utf8.count - end.utf8.count
  return count > reportWidth ? "\(start) … (\(count) bytes left out) … \(end)" : text
}

/// Breaks each line of `text` between words, keeping its indentation.
package func wrapped(_ text: String) -> [String] {
  text.split(separator: "\n", omittingEmptySubsequences: false).flatMap { line in
    var lines: [String] = []
    let indent = line.prefix { $0 == " " }
    var rest = line.dropFirst(indent.count)
    let width = max(20, reportWidth - indent.count)
    while rest.utf8.count > width, rest.dropFirst(width).first != nil,
      let space = rest.prefix(width + 1).lastIndex(of: " ") ?? rest.firstIndex(of: " ")
    {
      lines.append(String(indent + rest[..<space]))
      rest = rest[space...].dropFirst()
    }
    return lines + [String(indent + rest)]
  }
}
