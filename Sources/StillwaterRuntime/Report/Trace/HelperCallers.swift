/// Names the code that a helper has sent, received or written for.
///
/// A row is on the innermost line of the user's. In a server that is nearly always one of a few helpers, and the
/// handler that has decided to call it would never be named.
@available(Stillwater 1, *)
struct HelperCallers {
  private let symbolizer: Symbolizer
  /// The lines that rows have come to from more than one place in other files.
  private let sharedLines: Set<Symbol>

  init(in rows: [TraceRow], _ symbolizer: Symbolizer) {
    self.symbolizer = symbolizer
    var callers: [Symbol: Set<Symbol>] = [:]
    for (own, caller) in rows.compactMap({ Self.call(of: $0, symbolizer) }) {
      callers[own, default: []].insert(caller)
    }
    sharedLines = Set(callers.filter { $1.count > 1 }.keys)
  }

  func adding(to symbol: Symbol?, of row: TraceRow) -> Symbol? {
    guard !sharedLines.isEmpty, var symbol, let (own, caller) = Self.call(of: row, symbolizer),
      sharedLines.contains(own)
    else { return symbol }
    symbol.function += " (for \(caller.line))"
    return symbol
  }

  private static func call(of row: TraceRow, _ symbolizer: Symbolizer) -> (
    own: Symbol, caller: Symbol
  )? {
    guard case .note = row.event else { return nil }
    let calls = symbolizer.calls(at: row.place)
    guard let own = calls.first, let caller = calls.first(where: { $0.path != own.path }) else {
      return nil
    }
    return (own, caller)
  }
}
