import Foundation
import StillwaterRuntime
import Testing

#if INTERPOSED
  import StillwaterWorkers
#endif

/// Says how each test that it applies to is run: on a virtual timeline, for real, or in a process of its own.
///
/// Write it as `.simulated`, `.explored` or `.real`, of which the nearest to a test wins, or as `.ownProcess`.
@available(Stillwater 1, *)
public struct SimulationTrait: TestTrait, SuiteTrait, TestScoping {
  enum Kind {
    case timeline(Session.Mode, RunOptions)
    case real
    case ownProcess
  }

  /// The scopes that the outermost of a test's traits has opened, for the others to leave alone.
  private static let openScopes: TaskLocal<Int> = TaskLocal(wrappedValue: 0)

  let kind: Kind

  /// True: on a suite, the trait applies to each test in it.
  public var isRecursive: Bool { true }

  /// Swift Testing calls this before any test begins.
  public func prepare(for test: Test) async throws {
    #if INTERPOSED
      SwiftTestingHost.expect(test)
    #endif
  }

  /// Swift Testing calls this, for a test and then for each of its cases.
  public func scopeProvider(for test: Test, testCase: Test.Case?) -> SimulationTrait? {
    test.isSuite || !TestMode(of: test).wantsWorker ? nil : self
  }

  /// Runs one test, or one of its cases. Swift Testing calls this.
  public func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async throws {
    // The outermost begins the run, so that the test's other traits are inside it.
    let depth = testCase == nil ? 1 : 2
    guard Timeline.current == nil, Self.openScopes.get() < depth else {
      return try await function()
    }
    let borrowed = BorrowedFunction(function)
    try await Self.openScopes.withValue(depth) {
      #if INTERPOSED
        guard let testCase else { return try await SwiftTestingHost.admit(borrowed) }
        if let errand = WorkerService.shared?.errand {
          return await IssueRelay(for: errand).perform(WholeTest(test, body: borrowed))
        }
        try await SwiftTestingHost.perform(WholeTest(test, body: borrowed), as: testCase)
      #else
        try await testCase == nil
          ? borrowed.call() : WholeTest(test, body: borrowed).performInPlace()
      #endif
    }
  }
}

@available(Stillwater 1, *)
extension Trait where Self == SimulationTrait {
  /// Runs the test once on a virtual clock, as `simulate` does.
  public static var simulated: Self { simulated() }

  /// Runs the test under many schedules, as `explore` does.
  public static var explored: Self { explored() }

  /// Makes the test an ordinary one, in a suite that is simulated or explored.
  public static var real: Self { Self(kind: .real) }

  /// Runs an ordinary test in a worker process, so that each run of a closure in it has fresh statics.
  ///
  /// It has no effect without interposition.
  public static var ownProcess: Self { Self(kind: .ownProcess) }

  /// Runs the test once on a virtual clock, with the options of `simulate`.
  public static func simulated(
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0)
  ) -> Self {
    let options: RunOptions = RunOptions(leftovers: leftovers, limits: limits, start: start)
    return Self(kind: .timeline(.simulate, options))
  }

  /// Runs the test under many schedules, with the options of `explore`.
  public static func explored<Seed: BinaryInteger>(
    _ strategy: Explorer.Strategy = .portfolio, runs: Int = 1_000, seed: Seed = UInt64(0),
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
    drift: Duration = .zero, switching: Explorer.Switching = .anywhere
  ) -> Self {
    let options: RunOptions = RunOptions(
      leftovers: leftovers, limits: limits, start: start, drift: drift, switching: switching)
    return Self(kind: .timeline(.explore(Explorer(strategy, runs: runs, seed: seed)), options))
  }
}
