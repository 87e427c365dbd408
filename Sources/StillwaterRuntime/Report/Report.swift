import StillwaterSearch

/// A failure as text: the verdict, who is involved, how it was found, the steps, a line to paste.
@available(Stillwater 1, *)
package struct Report: Sendable {
  /// These keep a report to about 200 lines: the most lines of one paragraph, and of the trace.
  private static let paragraphLimit: Int = 40
  private static let traceLineLimit: Int = 150

  package var finding: Finding
  /// How the failure was found.
  package var history: String?
  /// A replay is how a user asks for more.
  package var showsWholeTrace: Bool = false
  /// The replay token. It is set only when pasting it would be of use.
  package var token: String?
  /// The command that replays the token, if a variable or a call is not the way to replay.
  package var replayCommand: String?
  /// Where `html` has been written.
  package var pagePath: String?
  /// The line of the `simulate` or `explore` call, for a finding that has none of its own.
  private let callSite: SourceLine
  /// The function that takes a token, or `nil` for a whole test.
  private let callName: String?
  private var rows: [TraceRow] = []
  private var droppedRowCount: Int = 0

  package init(_ finding: Finding, of settings: RunSettings) {
    self.finding = finding
    if finding.isAboutFixture { self.finding.advice[0] += " \(settings.fixtureCure)" }
    callSite = settings.location
    callName = settings.callNameInReport
  }

  /// Takes the trace of a run. If that is a re-run which stopped at the failing step, the notes that
  /// the first run made in that step are kept.
  package mutating func takeTrace(from execution: Execution) {
    let notes = rows.filter { $0.step == finding.step }
    (rows, droppedRowCount) = execution.run.journal.trace
    rows += notes
  }

  package var location: SourceLine {
    if let own = finding.location { return own }
    guard callSite == .unknown || finding.kind == .trapped else { return callSite }
    let places = finding.parties.prefix(Story.partyLimit).map(\.place)
    var found: SourceLine?
    withoutCapture {
      let symbolizer = Symbolizer(places: places)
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
  package var details: [String] { telling(makeDetails) }

  /// The trace as a table, with no row folded away.
  package var trace: String {
    telling { TraceTable(trace: $0.trace, fold: Fold(showingAllOf: $0.trace)).lines }
      .joined(separator: "\n")
  }

  /// The scheduler's number for the step of a row, which is counted from one.
  package func step(ofRow number: Int) -> Int? {
    telling { $0.trace.entries.dropFirst(number - 1).first?.row.step }
  }

  package var html: String {
    telling { story in
      Page(
        story: story, verdict: verdict, location: location, isDataRace: finding.kind == .dataRace,
        remarks: remarks, replay: replay
      ).html
    }
  }

  /// A name that depends only on the failure, the test and its arguments, so that running the test again
  /// replaces its page.
  package func fingerprint(in settings: RunSettings) -> String {
    let failure = StableID(
      "\(callSite.filePath) \(callSite.line) \(token ?? "") \(finding.message)")
    return String(settings.testID.followed(by: failure).bits >> 16, radix: 16)
  }

  /// A sentence for each party, with its place.
  package var parties: [String] {
    telling { story in
      story.roles.map {
        [$0.sentence, $0.symbol.line].filter { !$0.isEmpty }.joined(separator: " at ")
      }
    }
  }

  /// The line that is most likely at fault, and a text that is the same for failures of other tests with this cause.
  package var cause: (line: SourceLine, key: String) {
    var lines = finding.location.map { [$0] } ?? telling { $0.roles.compactMap(\.symbol.source) }
    // Each test comes to the same fault from a line of its own.
    let shared = lines.filter { !$0.filePath.contains("/Tests/") }
    lines = shared.isEmpty ? lines : shared
    let places = Set((lines.isEmpty ? [location] : lines).map { "\($0.filePath):\($0.line)" })
      .sorted()
    let key =
      finding.subject == nil
      ? places + [finding.signature ?? ""] : [finding.message.replacing(/<.*>/, with: "")]
    let isPlaced = finding.subject != nil || places != ["\(SourceLine.unknown.filePath):0"]
    return (lines.first ?? location, isPlaced ? "\(finding.kind) \(key)" : "")
  }

  private var remarks: [String] {
    finding.advice.map { clipped($0, toLines: Self.paragraphLimit) } + [history].compactMap(\.self)
  }
  private var replay: String? {
    token.map { token in
      replayCommand.map { "Replay with \($0)" }
        ?? replayLine(for: token, callName: callName)
    }
  }

  package var verdict: String {
    guard let code = finding.failedCheck else {
      return clipped(finding.message, toLines: Self.paragraphLimit)
    }
    var check: String?
    withoutCapture { check = Symbolizer.failedCheck(at: code) }
    return "\(finding.message) \(check ?? "a check failed, such as for an overflow")."
  }

  /// A report may be read inside a later run, and it starts real processes.
  private func telling<Told>(_ tell: (Story) -> Told) -> Told {
    var told: Told!
    withoutCapture { told = tell(Story(of: finding, rows: rows, droppedCount: droppedRowCount)) }
    return told
  }

  private func makeDetails(of story: Story) -> [String] {
    let headline = story.headline.sentences.joined(separator: " ")
    var lines = partyLines(of: story)
    lines += ([headline].filter { !$0.isEmpty } + remarks).flatMap(wrapped)
    let isWhole = showsWholeTrace && story.trace.entries.count <= Self.traceLineLimit
    let fold = isWhole ? Fold(showingAllOf: story.trace) : story.fold
    let trace = TraceTable(trace: story.trace, fold: fold, lineLimit: Self.traceLineLimit).lines
    if !trace.isEmpty { lines += [""] + trace }
    let closing: [String] = (replay.map(wrapped) ?? []) + (pagePath.map { ["Page: \($0)"] } ?? [])
    return closing.isEmpty ? lines : lines + [""] + closing
  }

  private func partyLines(of story: Story) -> [String] {
    let rows = story.roles.flatMap { role in
      [[role.sentence, role.symbol.label, role.symbol.line]]
        + (role.caller.map { [["  called from", $0.label, $0.line]] } ?? [])
    }
    var lines = rows.flatMap(Table(fitting: rows, flexible: 1..<2, indent: 2).lines)
    if lines.count > rows.count { lines = stackedLines(of: story.roles) }
    return story.unlistedCount > 0 ? lines + ["  … and \(story.unlistedCount) more"] : lines
  }

  /// Gives each place a line of its own.
  private func stackedLines(of roles: [Story.Role]) -> [String] {
    let places = roles.map { role in
      [[role.symbol.label, role.symbol.line]]
        + (role.caller.map { [["called from \($0.label)", $0.line]] } ?? [])
    }
    let table = Table(fitting: Array(places.joined()), flexible: 0..<1, indent: 6)
    return zip(roles, places).flatMap { role, rows in
      wrapped("  \(role.sentence)") + rows.flatMap(table.lines).filter { !$0.isEmpty }
    }
  }
}

@available(Stillwater 1, *)
func replayLine(for token: String, callName: String?) -> String {
  guard let callName else { return "Replay by running this test with STILLWATER_REPLAY=\(token)" }
  guard token.count <= reportWidth else {
    return
      "Replay by passing this token to \(callName)(.replay(_:)), or with STILLWATER_REPLAY=\(token)"
  }
  return "Replay with \(callName)(.replay(\"\(token)\")) or STILLWATER_REPLAY=\(token)"
}
