/// A sentence or two that say what happened: any crash or fault, what the search forced, and who got in between.
@available(Stillwater 1, *)
struct Headline {
  private static let faultLimit: Int = 6

  private(set) var sentences: [String] = []
  /// The entries that those speak of.
  private(set) var mentioned: Set<Int> = []
  private let entries: [Trace.Entry]

  init(of trace: Trace, parties: Set<String>, involving involved: Set<String>) {
    entries = trace.entries
    tellOfFaults()
    let interruption = entries.indices.last { entries[$0].isInterruption && isCutIn(at: $0) }
    if let interruption {
      tell(ofInterruption: interruption, blaming: parties)
    } else {
      let gap = Interleaving.likeliest(in: entries, involving: involved)
      tellOfForcedSteps(withPrize: gap == nil)
      if let gap { tell(of: gap) }
    }
    tellOfUnnoticedErrors()
  }

  /// A loop that only gives way is interrupted too, with nothing forced.
  private func isCutIn(at index: Int) -> Bool {
    entries.indices.contains(index + 1) && entries[index + 1].isForced
      && !entries[index + 1].isFault
  }

  private mutating func tellOfFaults() {
    let faults = entries.indices.filter { entries[$0].isFault }
    if faults.count > Self.faultLimit {
      sentences.append(
        "The run had \(faults.count - Self.faultLimit) earlier crashes, losses and faults.")
    }
    for index in faults.suffix(Self.faultLimit) {
      let entry = entries[index]
      let line = entry.symbol.line.isEmpty ? "" : " at \(entry.symbol.line)"
      // A host's name is the user's own, and so keeps its case.
      let who = entry.row.who?.host == nil ? entry.who.capitalizedFirst : "Host \(entry.who)"
      sentences.append("\(who) \(entry.symbol.function)\(line) \(step(index)).")
    }
  }

  private mutating func tell(ofInterruption index: Int, blaming parties: Set<String>) {
    let who = entries[index].who
    let end = entries[(index + 1)...].firstIndex { $0.who == who } ?? entries.count
    let between = index + 1..<end
    var sentence = "\(who) was interrupted\(place(index)) \(step(index))"
    // Failing a party of the finding, a step in the same file is the likeliest to share its state.
    let path = entries[index].symbol.path
    let other =
      between.last { parties.contains(entries[$0].who) }
      ?? between.last { entries[$0].symbol.path == path } ?? between.first
    if let other {
      sentence += ", and \(entries[other].who) got in between\(aside(other)) \(step(other))"
    }
    sentences.append(sentence.capitalizedFirst + ".")
  }

  private mutating func tellOfForcedSteps(withPrize: Bool) {
    let forced = entries.indices.filter { entries[$0].isForced && !entries[$0].isFault }
    if forced.count > 2 && tellOfDelays(by: forced) { return }
    let clauses = forced.suffix(3).map {
      "\(clause(forForced: $0)) \(step($0))\(withPrize && forced.count == 1 ? prize(of: $0) : "")"
    }
    guard !clauses.isEmpty else { return }
    let earlier = forced.count - clauses.count
    let opening = earlier > 0 ? "after \(counted(earlier, "other forced step")), " : ""
    sentences.append((opening + listed(clauses)).capitalizedFirst + ".")
  }

  /// It takes a run of forced steps to keep one agent waiting, and that wait is what matters.
  private mutating func tellOfDelays(by forced: [Int]) -> Bool {
    var overtakers: [Int: [Int]] = [:]
    for index in forced {
      for late in entries[index].overtaken.compactMap(\.entry) where late > index {
        overtakers[late, default: []].append(index)
      }
    }
    guard let (late, early) = overtakers.filter({ $1.count > 1 }).max(by: { $0.key < $1.key })
    else { return false }
    let names = early.map { entries[$0].who }.withoutRepeats
    let sentence = """
      \(entries[late].who) was held back\(place(late)) \(step(late)), while \
      \(listed(Array(names.suffix(3)))) went ahead (from step \(early[0] + 1)).
      """
    sentences.append(sentence.capitalizedFirst)
    return true
  }

  private func clause(forForced index: Int) -> String {
    let entry = entries[index]
    if !entry.isStep && entry.overtaken.isEmpty
      || entry.symbol.line.isEmpty && entry.who == "search"
    {
      let line = entry.symbol.line.isEmpty ? "" : " at \(entry.symbol.line)"
      return "\(entry.who) \(entry.symbol.function)\(line)"
    }
    let rival = entry.overtaken.first.map { "ahead of \($0.who)" } ?? "out of turn"
    return "\(entry.who) went \(rival)"
  }

  /// The actor at which a forced step's agent then arrived before the one that it overtook.
  private mutating func prize(of index: Int) -> String {
    guard let rival = entries[index].overtaken.first?.who,
      let late = entries[index...].firstIndex(where: { $0.who == rival && !$0.lane.isEmpty }),
      let early = entries[index..<late].firstIndex(where: {
        $0.who == entries[index].who && $0.lane == entries[late].lane
      })
    else { return "" }
    mentioned.formUnion([early, late])
    return ", and so got to \(entries[late].lane) first (steps \(early + 1) and \(late + 1))"
  }

  private mutating func tell(of gap: Interleaving) {
    let (waiter, intruder) = (entries[gap.back], entries[gap.intrusion])
    // An entry's place is where its step begins, which may be past the `await` that it left by.
    let sentence = """
      \(waiter.who) left \(waiter.lane) \(step(gap.away)), and before it went on\(place(gap.back)) \
      \(step(gap.back)), \(intruder.who) got in between\(aside(gap.intrusion)) \(step(gap.intrusion)).
      """
    sentences.append(sentence.capitalizedFirst)
  }

  private mutating func tellOfUnnoticedErrors() {
    let thrown = entries.indices.filter {
      if case .threw(_, isUnnoticed: true) = entries[$0].row.event { true } else { false }
    }
    for index in thrown.suffix(3) {
      let deed = "\(entries[index].who) \(entries[index].symbol.function) \(step(index))"
      sentences.append("\(deed), and nothing was awaiting it.".capitalizedFirst)
    }
  }

  private func place(_ index: Int) -> String {
    let symbol = entries[index].symbol
    let isCode = entries[index].isStep || entries[index].isInterruption
    // Where an agent was started says nothing of what it runs.
    let isOrigin = entries[index].isStep && !symbol.relation.isEmpty
    guard isCode, !isOrigin, !symbol.line.isEmpty else { return "" }
    return " in \(symbol.function) at \(symbol.line)"
  }

  private func aside(_ index: Int) -> String {
    place(index).isEmpty ? "" : ",\(place(index))"
  }

  private mutating func step(_ index: Int) -> String {
    mentioned.insert(index)
    return "(step \(index + 1))"
  }
}
