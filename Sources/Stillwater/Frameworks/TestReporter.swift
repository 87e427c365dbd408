import StillwaterRuntime
import Testing

/// Tells the running test about a failure. Each framework drops what is meant for the other.
@available(Stillwater 1, *)
enum TestReporter {
  static func fail(_ message: String, at location: SourceLine) {
    if Test.running != nil {
      Issue.record(Comment(rawValue: message), sourceLocation: SourceLocation(location))
    } else if !XCTestBridge.shared.fail(message, at: location) {
      // Swift Testing may be running all the same: a detached task does not know its test.
      Issue.record(Comment(rawValue: message), sourceLocation: SourceLocation(location))
      writeToStandardError("\(location): \(message)\n")
    }
  }

  static func warn(_ message: String, at location: SourceLine) {
    #if compiler(>=6.3)
      if Test.running != nil {
        Issue.record(
          Comment(rawValue: message), severity: .warning, sourceLocation: SourceLocation(location))
        return
      }
    #endif
    writeToStandardError("\(location.filePath):\(location.line): warning: \(message)\n")
  }

  /// For a failure whose test has ended.
  static func printLate(_ message: String, at location: SourceLine) {
    writeToStandardError("\(location): warning: after its test or run had ended: \(message)\n")
  }

  static func report(_ report: Report) async {
    if report.finding.isAlreadyShown {
      explain(report)
    } else if let original: Issue = report.finding.original as? Issue, let test: Test = Test.running
    {
      await record(original, with: report, in: test)
    } else {
      fail(report.textWithoutLocation, at: report.location)
    }
  }

  /// For an assertion that has been shown. The path of a page alone is not worth a second failure.
  private static func explain(_ report: Report) {
    let details: [String] = report.details
    let text: String = details.joined(separator: "\n")
    if details.count(where: { !$0.isEmpty }) > (report.pagePath == nil ? 0 : 1) {
      fail("How this assertion came to fail:\n\(text)", at: report.location)
    } else if let line: String = details.last {
      writeToStandardError(line + "\n")
    }
  }

  /// Records an issue again as what it was, with the report as one more comment.
  private static func record(_ original: Issue, with report: Report, in test: Test) async {
    // A handler may not turn an issue into one of these two.
    switch original.kind {
    case .apiMisused, .system: return fail(report.textWithoutLocation, at: report.location)
    default: break
    }
    let details = report.details.drop(while: \.isEmpty).joined(separator: "\n")
    await record(
      original.kind,
      comments: original.comments + (details.isEmpty ? [] : [Comment(rawValue: details)]),
      saying: report.textWithoutLocation,
      at: original.sourceLocation ?? SourceLocation(report.location), in: test)
  }

  /// Records an issue of any kind, for which there is no public call. The matcher of a `withKnownIssue` sees it
  /// before it has that kind, with `text` as its comment.
  static func record(
    _ kind: Issue.Kind, comments: [Comment], saying text: String? = nil, isWarning: Bool = false,
    at location: SourceLocation, in test: Test
  ) async {
    let text = Comment(rawValue: text ?? comments.map(\.rawValue).joined(separator: "\n"))
    let restore: IssueHandlingTrait = .compactMapIssues { issue in
      // Anything else is a stray issue, which every other handler gets too.
      guard issue.comments == [text] else { return nil }
      var restored = issue
      (restored.kind, restored.comments) = (kind, comments)
      #if compiler(>=6.3)
        if isWarning { restored.severity = .warning }
      #endif
      return restored
    }
    try? await restore.provideScope(for: test, testCase: .current) {
      Issue.record(text, sourceLocation: location)
    }
  }
}

@available(Stillwater 1, *)
extension SourceLocation {
  /// Swift Testing traps on a file ID without a module, and on a line below one.
  fileprivate init(_ location: SourceLine) {
    let isWellFormed: Bool = location.fileID.split(separator: "/").count > 1
    self.init(
      fileID: isWellFormed ? location.fileID : "Unknown/Unknown.swift", filePath: location.filePath,
      line: max(1, location.line), column: 1)
  }
}
