/// A failure as text: the verdict, who is involved, how it was found, the steps, a line to paste.
@available(Stillwater 1, *)
package struct Report: Sendable {
  private static let partyLimit: Int = 12

  package let finding: Finding
  /// How the failure was found.
  package var history: String?
  /// Set when pasting it would be of use.
  package var showsWholeTrace: Bool = false
  package var token: String?
  /// The line of the `simulate` or `explore` call, for a finding that has none of its own.
  private let callSite: SourceLine
  private let isOfWholeTest: Bool
  private var rows: [TraceRow] = []
  private var droppedRowCount: Int = 0

  package init(_ finding: Finding, of settings: RunSettings) {
    self.finding = finding
    callSite = settings.location
    isOfWholeTest = settings.scope != .closure
  }

  /// Takes the trace of `run`. If that is a re-run which stopped at the failing step, the notes that
  /// the first run made in that step are kept.
  package mutating func takeTrace(from run: Run) {
    let notes: [TraceRow] = rows.filter { $0.step == finding.step }
    (rows, droppedRowCount) = run.journal.trace
    rows += notes
  }

  package var location: SourceLine {
    if let own: SourceLine = finding.location { return own }
    guard callSite == .unknown || finding.kind == .trapped else { return callSite }
    let places: [Place] = finding.parties.prefix(Self.partyLimit).map(\.place)
    var found: SourceLine?
    withoutCapture {
      let symbolizer: Symbolizer = Symbolizer(places: places)
      found = places.compactMap { symbolizer.symbol(for: $0)?.source }.first
    }
    return found ?? callSite
  }

  /// The whole report, beginning with its file and line.
  package var text: String {
    (wrapped("\(location): \(verdict)") + details).joined(separator: "\n")
  }

  /// The report for a test framework, which prints the file and line itself.
  package var textWithoutLocation: String {
    (wrapped(verdict) + details).joined(separator: "\n")
  }

  /// Everything after the verdict.
  package var details: [String] {
    var lines: [String] = []
    // A report may be read inside a later run, and it starts real processes.
    withoutCapture { lines = makeDetails() }
    return lines
  }

  private var verdict: String {
    guard let code: UInt = finding.failedCheck else { return finding.message }
    var check: String?
    withoutCapture { check = Symbolizer.failedCheck(at: code) }
    return "\(finding.message) \(check ?? "a check failed, such as for an overflow")."
  }

  private func makeDetails() -> [String] {
    let parties: [Party] = Array(finding.parties.prefix(Self.partyLimit))
    let stepPlaces: [Place] = rows.compactMap { (row: TraceRow) in
      if case .step(let place) = row.event { place } else { nil }
    }
    let symbolizer: Symbolizer = Symbolizer(places: parties.map(\.place) + stepPlaces)

    var lines: [String] = partyLines(parties, symbolizer: symbolizer)
    lines += (finding.advice + [history].compactMap(\.self)).flatMap(wrapped)
    let trace: [String] = TraceTable(
      rows: rows, droppedCount: droppedRowCount, symbolizer: symbolizer
    ).lines
    if !trace.isEmpty { lines += [""] + trace }
    if let token {
      lines += [""] + wrapped(replayLine(for: token, isOfWholeTest: isOfWholeTest))
    }
    return lines
  }

  private func partyLines(_ parties: [Party], symbolizer: Symbolizer) -> [String] {
    let rows: [[String]] = parties.flatMap { party -> [[String]] in
      let symbol: Symbol = symbolizer.symbol(for: party.place) ?? Symbol()
      if party.state.isEmpty && symbol == Symbol() { return [] }
      let subject: String = party.state.isEmpty ? party.name : "\(party.name) \(party.state)"
      let caller: Symbol? = symbolizer.caller(telling: party.place, from: parties.map(\.place))
      return [[subject, symbol.function, symbol.line]]
        + (caller.map { [["  called from", $0.function, $0.line]] } ?? [])
    }
    guard !rows.isEmpty else { return [] }
    var lines: [String] = table(rows, flexible: 1, width: .max)
    if lines.contains(where: { (line: String) in line.count > reportWidth - 2 }) {
      // Rather than cut what a party waits for, give its place a line of its own.
      let places: [String] = table(
        rows.map { [$0[1], $0[2]] }, flexible: 0, width: reportWidth - 6)
      lines = zip(rows, places).flatMap { (row: [String], place: String) in
        place.isEmpty ? [row[0]] : [row[0], "    \(place)"]
      }
    }
    let hiddenCount: Int = finding.parties.count - parties.count
    if hiddenCount > 0 { lines.append("… and \(hiddenCount) more") }
    return lines.map { (line: String) in "  \(line)" }
  }
}

@available(Stillwater 1, *)
func replayLine(for token: String, isOfWholeTest: Bool) -> String {
  if isOfWholeTest { return "Replay by running this test with STILLWATER_REPLAY=\(token)" }
  return "Replay with explore(.replay(\"\(token)\")) or STILLWATER_REPLAY=\(token)"
}
