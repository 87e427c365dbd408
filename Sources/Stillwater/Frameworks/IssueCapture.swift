import StillwaterRuntime
import Synchronization
import Testing

/// Turns Swift Testing's issues into failures of the run that recorded them, in silence.
@available(Stillwater 1, *)
final class IssueCapture: Sendable {
  private let settings: RunSettings
  /// Warnings and known issues go through, but only from the first run that has each.
  private let passedThrough: Mutex<[SourceLocation?: Int]> = Mutex([:])
  /// Issues that the matcher has seen and the handler has yet to, and whether a run took each.
  private let matched: Mutex<[(location: SourceLocation?, isTaken: Bool)]> = Mutex([])

  init(for settings: RunSettings) {
    self.settings = settings
  }

  /// The known-issue scope keeps a `withKnownIssue` around the search from seeing every run's
  /// issues, and lets one inside the body see its own first. The handler then drops what that scope
  /// matched, and takes the issues of detached tasks and queues, which are in no such scope.
  @concurrent func during(_ search: Search, in test: Test) async -> Explorer.Outcome {
    nonisolated(unsafe) var outcome: Explorer.Outcome?
    let trait: IssueHandlingTrait = .compactMapIssues(handle)
    try? await trait.provideScope(for: test, testCase: .current) { [self] in
      await withKnownIssue(isIntermittent: true) {
        settings.lentTaskLocal = LentTaskLocal { _ = Test.current }
        // The value leads back to these settings through the issue handler, which would be a cycle.
        defer { settings.lentTaskLocal = nil }
        outcome = await search.perform()
      } matching: { (issue: Issue) in
        self.match(issue)
      }
    }
    if let outcome { return outcome }
    return await search.perform()
  }

  /// The run that the calling code works for, if it is one of this search's.
  private var callingTimeline: Timeline? {
    guard let timeline: Timeline = Timeline.enclosing, timeline.settings === settings else {
      return nil
    }
    return timeline
  }

  private func match(_ issue: Issue) -> Bool {
    guard issue.isFailure else { return false }
    let isTaken: Bool = fail(with: issue)
    matched.withLock { $0.append((issue.sourceLocation, isTaken)) }
    return isTaken
  }

  /// A failure that no run can take, as from real work that outlives its run, goes to the test.
  private func handle(_ issue: Issue) -> Issue? {
    let wasTaken: Bool? = matched.withLock { matched in
      let index: Int? = matched.firstIndex { $0.location == issue.sourceLocation }
      return index.map { (index: Int) in matched.remove(at: index).isTaken }
    }
    if let wasTaken { return wasTaken ? nil : issue }
    // An issue with no test of its own is sent to every handler in the process.
    guard let timeline: Timeline = callingTimeline else { return nil }
    if issue.isFailure || timeline.isWindingDown { return fail(with: issue) ? nil : issue }
    return passedThrough.withLock { (firstRuns: inout [SourceLocation?: Int]) in
      let firstRun: Int = firstRuns[issue.sourceLocation] ?? timeline.runNumber
      firstRuns[issue.sourceLocation] = firstRun
      return firstRun == timeline.runNumber ? issue : nil
    }
  }

  /// Returns whether a run took the failure.
  private func fail(with issue: Issue) -> Bool {
    let location: SourceLine? = issue.sourceLocation.map(SourceLine.init)
    var lines: [String] = issue.comments.map(\.rawValue)
    if case .unconditional = issue.kind, !lines.isEmpty {
      // The comment is the whole message.
    } else {
      lines.insert("\(issue.kind)", at: 0)
    }
    var finding: Finding = Finding(.assertion, lines.joined(separator: "\n"), at: location)
    finding.original = issue
    return callingTimeline?.fail(finding) ?? false
  }
}
