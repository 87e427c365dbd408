import StillwaterRuntime

/// The results of a survey, arranged for telling.
struct Results: Sendable {
  /// Failures that have one cause.
  struct Cause: Sendable {
    /// That of the first test.
    let failure: TestResult.Failure
    let tests: [TestResult]
  }

  let tests: [TestResult]
  let time: Duration
  /// Those that are true of the whole build.
  private let caveats: [String]

  init(_ tests: [TestResult], after time: Duration, caveats: [String] = []) {
    (self.tests, self.time, self.caveats) = (tests, time, caveats)
  }

  var failed: [TestResult] { tests.filter { $0.failure != nil } }

  var causes: [Cause] {
    let failed = failed
    let groups = Dictionary(grouping: failed.indices) { index in
      failed[index].failure.flatMap { $0.cause.isEmpty ? nil : $0.cause } ?? "\(index)"
    }
    return groups.values.sorted { $0[0] < $1[0] }.compactMap { group in
      failed[group[0]].failure.map { Cause(failure: $0, tests: group.map { failed[$0] }) }
    }
  }

  var progress: String {
    let count = tests.count { !$0.isUnfinished }
    return
      "\(count) of \(counted(tests.count, "test")), \(counted(runs, "run")), \(failed.count) failed, \(seconds)"
  }

  /// The last line of the summary.
  var totals: String {
    let finished = tests.filter { !$0.isUnfinished }
    let parts = [
      (finished.count { $0.way == .simulated }, "simulated in \(counted(runs, "run"))"),
      (finished.count { $0.way == .ownClosures }, "run with their own simulations"),
      (finished.count { $0.reasonToBeReal != nil }, "run for real"),
      (finished.count { $0.way == .skipped }, "skipped"), (tests.count - finished.count, "not run"),
    ]
    let ways = parts.filter { $0.0 > 0 }.map { "\($0) \($1)" }.joined(separator: ", ")
    let verdict =
      failed.isEmpty
      ? "No failure was found" : "\(failed.count) failed, by \(counted(causes.count, "cause"))"
    return "\(counted(tests.count, "test")) in \(seconds): \(ways). \(verdict)."
  }

  /// What the searches could not see or did not get to, each with the number of tests that it is true of.
  var notes: [String] {
    let passed = tests.filter { $0.way == .simulated && $0.failure == nil }
    var all = passed.flatMap(\.notes)
    all += passed.filter { !$0.fruitfulCases.isEmpty }.map { _ in
      "The search was still seeing new orderings. `--time` gives it longer."
    }
    return caveats
      + Dictionary(grouping: all, by: \.self).sorted { $0.key < $1.key }
      .map { "In \(counted($1.count, "test")): \($0)" }
  }

  private var runs: Int { tests.reduce(0) { $0 + $1.runs } }
  private var seconds: String { "\(time.components.seconds) s" }
}

extension TestResult {
  var isUnfinished: Bool { way == .notRun || (isJudgedForReal && realRun == nil) }
  var reasonToBeReal: String? { if case .real(let reason) = way { reason } else { nil } }

  /// What to add to its name, if it has failed.
  var mark: String {
    switch (way, realRun) {
    case (.real, _): " (run for real)"
    case (.simulated, .failed): " (also fails for real)"
    case (.simulated, .didNotEnd): " (also hangs for real)"
    default: ""
    }
  }

  func replayCommand(with options: Options) -> String {
    options.command(for: entry.name, adding: failure?.token.map { ["--replay", $0] } ?? [])
  }
}
