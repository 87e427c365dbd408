import StillwaterWorkers

/// What the command knows of one test, with all its cases.
struct TestResult: Sendable {
  typealias Failure = SearchSummary.Failure

  enum Way: Equatable {
    case notRun
    case skipped
    case simulated
    /// It is an ordinary test that calls `simulate` or `explore`, or may.
    case ownClosures
    case real(reason: String)
  }

  enum RealRun: Equatable {
    case passed
    case failed
    case didNotEnd
  }

  let entry: TestEntry
  let program: TestProgram
  var way: Way
  var failure: Failure?
  /// What came of running it as `swift test` does, if that has been done.
  var realRun: RealRun?
  var runs: Int = 0
  var time: Duration = .zero
  var leftovers: [String] = []
  var notes: Set<String> = []
  var hasRealEffects: Bool = false
  /// The cases whose last search was still seeing new orderings.
  var fruitfulCases: Set<CaseKey> = []

  init(_ entry: TestEntry, of program: TestProgram) {
    (self.entry, self.program) = (entry, program)
    way =
      switch entry.mode {
      case _ where entry.cases.isEmpty: .skipped
      case .none, .timeline: .notRun
      case .real: .real(reason: "It asks to be a real test.")
      case .ownProcess: .ownClosures
      }
  }

  /// Whether a search of one of its cases could still tell anything.
  var isOpen: Bool { failure == nil && [.notRun, .skipped, .simulated].contains(way) }

  /// Whether it has only a real run to be judged by.
  var isJudgedForReal: Bool { ![.notRun, .skipped, .simulated].contains(way) }

  var needsRealRun: Bool {
    realRun == nil && (isJudgedForReal || (failure != nil && entry.mode == .none))
  }

  /// Takes in the search of one case.
  mutating func add(_ result: RemoteTest.Result, of key: CaseKey) {
    guard isOpen else { return }
    let summary = result.summary ?? SearchSummary()
    runs += summary.runs
    notes.formUnion(summary.notes)
    if leftovers.isEmpty { leftovers = summary.leftovers }
    if summary.hasRealEffects { hasRealEffects = true }
    if summary.hasMore && entry.mode == .none {
      fruitfulCases.insert(key)
    } else {
      fruitfulCases.remove(key)
    }
    let failure = failure(in: result)
    if summary.hasOwnSimulation {
      way = .ownClosures
    } else if let reason = obstacle(in: result, failingWith: failure) {
      way = .real(reason: reason)
    } else {
      self.failure = failure
      way =
        failure == nil && way != .simulated && result.records.contains(where: \.isSkip)
        ? .skipped : .simulated
    }
  }

  private func failure(in result: RemoteTest.Result) -> Failure? {
    // A failure that the test knows of is no failure of the test.
    guard let record = result.records.first(where: \.isFailure) else { return nil }
    let text = record.comments.joined(separator: "\n")
    return result.summary?.failure ?? Failure(verdict: text, text: text, at: entry.location)
  }

  /// Why the test cannot be simulated, if that is what the result comes to.
  private func obstacle(in result: RemoteTest.Result, failingWith failure: Failure?) -> String? {
    switch result.ending {
    case .cannotRun(let reason): return "No worker can run it, since \(reason)."
    case .wantsRealRun: return "It is an exit test, or measures its speed."
    case .done, .confirmed:
      guard entry.mode == .none, let failure, failure.isObstacle || result.summary?.failure == nil
      else { return nil }
      return failure.verdict.split(separator: "\n").joined(separator: " ")
    }
  }
}
