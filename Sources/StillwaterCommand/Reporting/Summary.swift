import StillwaterRuntime

/// The text with which the command ends.
struct Summary {
  /// The most tests that the summary lists under one heading. The index has them all.
  private static let listLimit: Int = 20

  let results: Results
  let options: Options

  var text: String {
    let causes = results.causes
    let failures = causes.enumerated().map { index, cause in
      let place = cause.failure.location == .unknown ? "" : " at \(cause.failure.location)"
      return ["✘ Failure \(index + 1) of \(causes.count)\(place)", cause.failure.text, ""]
        + cause.tests.flatMap {
          ["  \($0.entry.name)\($0.mark)", "    \($0.replayCommand(with: options))"]
        }
    }
    let lists = [
      list("These left work unfinished, which was cancelled:") { $0.leftoverText },
      list("These cannot be simulated, and were run for real:") {
        $0.isUnfinished ? nil : $0.reasonToBeReal
      },
    ]
    let hasReplayPassed =
      options.token != nil && causes.isEmpty && results.tests.contains { $0.runs > 1 }
    let replay =
      hasReplayPassed ? ["The token no longer gives its failure, and no order near it does."] : []
    let blocks = failures + lists + [results.notes.flatMap(wrapped), replay + [results.totals]]
    return blocks.filter { !$0.isEmpty }.map { $0.joined(separator: "\n") }.joined(
      separator: "\n\n")
  }

  private func list(_ title: String, _ detail: (TestResult) -> String?) -> [String] {
    let rows = results.tests.compactMap { test in
      detail(test).map { ["  \(test.entry.name)", "    \($0.prefix(300))"] }
    }
    let rest =
      rows.count > Self.listLimit
      ? ["  … and \(rows.count - Self.listLimit) more, which the index lists."] : []
    return rows.isEmpty ? [] : [title] + rows.prefix(Self.listLimit).joined() + rest
  }
}

extension TestResult {
  var leftoverText: String? {
    way == .simulated && !leftovers.isEmpty
      ? leftovers.prefix(3).joined(separator: "; ") + (leftovers.count > 3 ? "; …" : "") : nil
  }
}
