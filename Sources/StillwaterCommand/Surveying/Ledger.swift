import Synchronization

/// The results so far, which an interruption may read at any time.
final class Ledger: Sendable {
  private let state: Mutex<(tests: [TestResult], isClosed: Bool)>
  private let start: ContinuousClock.Instant = .now
  private let caveats: [String]

  init(_ tests: [TestResult], caveats: [String]) {
    state = Mutex((tests, false))
    self.caveats = caveats
  }

  var tests: [TestResult] { state.withLock { $0.tests } }
  var isClosed: Bool { state.withLock { $0.isClosed } }
  var elapsed: Duration { .now - start }

  subscript(index: Int) -> TestResult { state.withLock { $0.tests[index] } }

  /// Says so if the change has made the test fail.
  func update(_ index: Int, _ change: (inout TestResult) -> Void) {
    state.withLock { state in
      guard !state.isClosed else { return }
      let hadFailed = state.tests[index].failure != nil
      change(&state.tests[index])
      if !hadFailed && state.tests[index].failure != nil {
        Console.note("✘ \(state.tests[index].entry.name)")
      }
    }
  }

  func showProgress() {
    state.withLock { state in
      if !state.isClosed {
        Console.showProgress(Results(state.tests, after: elapsed).progress, after: elapsed)
      }
    }
  }

  /// From now on nothing counts, such as the death of a worker that the command has ended.
  func close() -> Results {
    state.withLock { state in
      state.isClosed = true
      return Results(state.tests, after: elapsed, caveats: caveats)
    }
  }
}
