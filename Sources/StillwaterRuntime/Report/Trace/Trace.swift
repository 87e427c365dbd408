/// The rows of a run that a reader would want, with their places looked up and their names numbered.
@available(Stillwater 1, *)
struct Trace {
  struct Entry {
    let row: TraceRow
    let who: String
    let lane: String
    let symbol: Symbol
    var isForced: Bool = false
    /// The entry that started or woke this one.
    var cause: Int?
    /// Whom a forced step went ahead of, with the entry in which each went on, if it did.
    var overtaken: [(who: String, entry: Int?)] = []
    /// What the agent holds and waits for afterwards.
    var condition: String = ""
    /// Those of all the steps that it stands for.
    var uses: [UInt: Bool] = [:]

    func conflicts(with other: Entry) -> Bool {
      uses.contains { address, isWrite in other.uses[address].map { $0 || isWrite } == true }
    }

    var isStep: Bool { row.details != nil }
    var isFault: Bool { if case .fault = row.event { true } else { false } }
    var isInterruption: Bool { if case .interruption = row.event { true } else { false } }
  }

  /// The most lines of one row.
  private static let noteLimit: Int = 20

  private(set) var entries: [Entry] = []
  /// How many rows from the middle of the run the journal did not keep.
  let droppedCount: Int
  let cast: Cast

  init(rows: [TraceRow], droppedCount: Int, parties: [Party], symbolizer: Symbolizer) {
    self.droppedCount = droppedCount
    let callers = HelperCallers(in: rows, symbolizer)
    let symbols = rows.map { callers.adding(to: Self.symbol(of: $0, symbolizer), of: $0) }
    let selection = TraceSelection(of: rows, symbols: symbols)
    let names: [Name?] = selection.shown.flatMap { [rows[$0].who, rows[$0].details?.lane] }
    cast = Cast(names.compactMap(\.self) + parties.flatMap(\.names))
    entries = selection.shown.map { index in
      Entry(
        row: rows[index], who: rows[index].who.map { cast[$0] } ?? "timer",
        lane: rows[index].details?.lane.map { cast[$0] } ?? "", symbol: symbols[index] ?? Symbol(),
        cause: selection.cause(of: index).flatMap(selection.entry),
        condition: condition(after: rows[index], symbolizer))
    }
    for (index, row) in rows.enumerated() {
      guard let uses = row.details?.uses, !uses.isEmpty, let entry = selection.entry(for: index)
      else { continue }
      entries[entry].uses.merge(uses) { $0 || $1 }
    }
    for index in rows.indices where rows[index].isForced {
      guard let entry = selection.entry(for: index) else { continue }
      entries[entry].isForced = true
      for rival in rows[index].details?.overtaken ?? [] {
        let later = selection.step(of: rival.agent, after: index).flatMap(selection.entry)
        let who = later.map { entries[$0].who } ?? rival.who.map { cast[$0] }
        guard let who, who != entries[entry].who else { continue }
        entries[entry].overtaken.append((who, later))
      }
    }
  }

  private static func symbol(of row: TraceRow, _ symbolizer: Symbolizer) -> Symbol? {
    let symbol = symbolizer.symbol(for: row.place)
    return switch row.event {
    case .step: actorMethod(calledIn: row, from: symbol, symbolizer) ?? symbol
    case .interruption: symbol
    case .note(let text), .fault(let text):
      Symbol(
        function: clipped(text, toLines: Self.noteLimit), line: symbol?.line ?? "",
        path: symbol?.path ?? "")
    case .threw(let error, _): Symbol(function: clipped("threw \(error)", toLines: Self.noteLimit))
    }
  }

  /// A synchronous method of an actor has no step of its own: its caller goes to the actor, and calls it there.
  private static func actorMethod(
    calledIn row: TraceRow, from caller: Symbol?, _ symbolizer: Symbolizer
  ) -> Symbol? {
    guard let step = row.details, let actor = step.lane?.text.prefix(while: { $0 != "<" }) else {
      return nil
    }
    let isMethod = { (symbol: Symbol) in symbol.function.contains("\(actor).") }
    return caller.map(isMethod) == true
      ? nil : symbolizer.calls(at: step.firstUse).last(where: isMethod)
  }

  private func condition(after row: TraceRow, _ symbolizer: Symbolizer) -> String {
    guard var outcome = row.details?.outcome else { return "" }
    for place in row.details?.locks ?? [] {
      let line = symbolizer.symbol(for: place)?.line ?? ""
      outcome.holds.append(Name(text: line.isEmpty ? "a lock" : "the lock taken at \(line)"))
    }
    return outcome.condition(in: cast)
  }
}
