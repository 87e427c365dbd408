import Foundation
import StillwaterRuntime
import Testing

/// Says how each test that it applies to is run: on a virtual timeline, for real, or in a process of its own.
///
/// Write it as `.simulated`, `.explored` or `.real`, of which the nearest to a test wins, or as `.ownProcess`.
@available(Stillwater 1, *)
public struct SimulationTrait: TestTrait, SuiteTrait, TestScoping {
  enum Kind {
    case timeline(Session.Mode, RunOptions)
    case real
    case ownProcess
    /// The command's, which gives way to any of the test's own.
    case adopted
  }

  /// Set around a test that has turned out to be an exit test, and is performed again for real.
  static let isOverruled: TaskLocal<Bool> = TaskLocal(wrappedValue: false)

  let kind: Kind

  var isAdoption: Bool { if case .adopted = kind { true } else { false } }

  /// True: on a suite, the trait applies to each test in it.
  public var isRecursive: Bool { true }

  /// Runs one test case. Swift Testing calls this.
  public func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async throws {
    // The outermost begins the run, so that the test's other traits are inside it.
    guard Timeline.current == nil, !Self.isOverruled.get(),
      let (mode, options) = TestMode(of: test).timeline, options.isAdopted == isAdoption
    else { return try await function() }
    let location = SourceLine(test.sourceLocation)
    #if INTERPOSED
      if !Placement.isWorker && !Placement.canControlSwiftTesting {
        warnOfSharedProcess(since: "Swift Testing was not started as SwiftPM does it", at: location)
      }
    #endif
    let borrowed = BorrowedFunction(function)
    let session = Session(mode, options, at: location, isWholeTest: true)
    _ = await session.perform { _ in try await borrowed.call() }
    guard session.settings.wantsRealRun, !Placement.isWorker else { return }
    try await Self.isOverruled.withValue(true) { try await function() }
  }
}

@available(Stillwater 1, *)
extension SourceLine {
  init(_ source: SourceLocation) {
    self.init(fileID: source.fileID, filePath: source.filePath, line: source.line)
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
    _ strategy: Explorer.Strategy = .portfolio, runs: Int? = nil, for time: Duration? = nil,
    seed: Seed = UInt64(0),
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
    drift: Duration = .zero, switching: Explorer.Switching = .anywhere,
    regressions: [String] = [], knownRaces: [String] = []
  ) -> Self {
    let options: RunOptions = RunOptions(
      leftovers: leftovers, limits: limits, start: start,
      search: SearchOptions(
        drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces))
    return Self(
      kind: .timeline(.explore(Explorer(strategy, runs: runs, for: time, seed: seed)), options))
  }
}
