import StillwaterRuntime

/// The most items that a failure lists.
@available(Stillwater 1, *)
private let listLimit: Int = 20
/// The most characters that a failure shows of one value.
@available(Stillwater 1, *)
private let valueLimit: Int = 500

/// A value as a failure shows it: strings in quotes, and cut if it is very long.
@available(Stillwater 1, *)
func describe(_ value: Any) -> String {
  let text: String = value is any StringProtocol ? String(reflecting: value) : "\(value)"
  return text.utf8.count > valueLimit ? text.prefix(valueLimit) + "…" : text
}

/// Arguments in one pair of parentheses, whether there are none, one or several.
@available(Stillwater 1, *)
func describe(arguments: Any) -> String {
  let isTuple: Bool = Mirror(reflecting: arguments).displayStyle == .tuple
  return isTuple ? describe(arguments) : "(\(describe(arguments)))"
}

/// One indented and numbered line for each of the first items.
@available(Stillwater 1, *)
func numberedList<Item>(_ items: [Item], text: (Item) -> String) -> String {
  var lines: [String] = []
  for (index, item): (Int, Item) in items.prefix(listLimit).enumerated() {
    lines.append("  \(index + 1). \(text(item))")
  }
  if items.count > listLimit { lines.append("  and \(items.count - listLimit) more") }
  return lines.joined(separator: "\n")
}

/// A duration as reports show it.
@available(Stillwater 1, *)
func format(_ duration: Duration) -> String {
  formatTime(duration.saturatedNanoseconds)
}
