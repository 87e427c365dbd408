import Foundation
import Testing

/// Runs each test that it applies to on a virtual timeline, with a suite value made afresh for each run.
///
/// Write it as `.simulated` or `.explored`. If a test has several, the nearest wins.
@available(Stillwater 1, *)
public struct SimulationTrait: TestTrait, SuiteTrait, TestScoping {
  fileprivate let mode: Session.Mode
  fileprivate let options: RunOptions

  /// True: on a suite, the trait applies to each test in it.
  public var isRecursive: Bool { true }

  /// Runs one test case. Swift Testing calls this.
  public func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async throws {
    // The outermost begins the run, so that the test's other traits are inside it.
    guard Timeline.current == nil else { return try await function() }
    let nearest: SimulationTrait = test.traits.compactMap { $0 as? Self }.last ?? self
    let source: SourceLocation = test.sourceLocation
    let location: SourceLine = SourceLine(
      fileID: source.fileID, filePath: source.filePath, line: source.line)
    let borrowed: BorrowedFunction = BorrowedFunction(function)
    _ = await Session(nearest.mode, nearest.options, at: location, isWholeTest: true)
      .perform { _ in try await borrowed.call() }
  }
}

@available(Stillwater 1, *)
extension Trait where Self == SimulationTrait {
  /// Runs the test once on a virtual clock, as `simulate` does.
  public static var simulated: Self { simulated() }

  /// Runs the test under many schedules, as `explore` does.
  public static var explored: Self { explored() }

  /// Runs the test once on a virtual clock, with the options of `simulate`.
  public static func simulated(
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0)
  ) -> Self {
    let options: RunOptions = RunOptions(leftovers: leftovers, limits: limits, start: start)
    return Self(mode: .simulate, options: options)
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
    return Self(mode: .explore(Explorer(strategy, runs: runs, seed: seed)), options: options)
  }
}
