import Foundation
import StillwaterRuntime

/// Makes scenarios from a subject's operations, searches their schedules, and fails the running test with the smallest
/// whose results no order of the same calls, one at a time, would give.
///
/// `makeSubject` is called for each run, and `list` once. The other arguments mean what they do for `explore`.
@available(Stillwater 1, *)
@discardableResult
public func exploreOperations<Subject, Seed: BinaryInteger>(
  _ strategy: Explorer.Strategy = .portfolio,
  @_implicitSelfCapture on makeSubject: @escaping () async throws -> Subject,
  runs: Int? = nil, for time: Duration? = nil, seed: Seed = UInt64(0),
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
  drift: Duration = .zero, switching: Explorer.Switching = .anywhere,
  regressions: [String] = [], knownRaces: [String] = [],
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ list: (Operations<Subject>) -> Void
) async -> Explorer.Outcome {
  let options = RunOptions(
    leftovers: leftovers, limits: limits, start: start,
    search: SearchOptions(
      drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces))
  let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
  let explorer = Explorer(strategy, runs: runs, for: time, seed: seed)
  return await Session(.explore(explorer), options, at: location).perform(
    list, on: makeSubject, by: explorer)
}

@available(Stillwater 1, *)
extension Explorer {
  /// Does what `exploreOperations` does, and returns the outcome without reporting it to any test.
  public func runOperations<Subject>(
    @_implicitSelfCapture on makeSubject: @escaping () async throws -> Subject,
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
    drift: Duration = .zero, switching: Explorer.Switching = .anywhere,
    regressions: [String] = [], knownRaces: [String] = [],
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    _ list: (Operations<Subject>) -> Void
  ) async -> Outcome {
    let options = RunOptions(
      leftovers: leftovers, limits: limits, start: start,
      search: SearchOptions(
        drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces))
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    return await Session(.silent(self), options, at: location).perform(
      list, on: makeSubject, by: self)
  }
}

@available(Stillwater 1, *)
extension Session {
  /// A search with the default budget has come to scenarios of every size, and to many of each, after this many runs.
  private static let leastRunsOfOperations: Int = 6_000

  fileprivate nonisolated(nonsending) func perform<Subject>(
    _ list: (Operations<Subject>) -> Void, on makeSubject: @escaping () async throws -> Subject,
    by explorer: Explorer
  ) async -> Explorer.Outcome {
    let operations = Operations<Subject>()
    list(operations)
    let search = OperationsSearch(of: operations, on: makeSubject)
    (reviewer, mistake) = (search, operations.mistake)
    (settings.leastRuns, settings.callName) = (Self.leastRunsOfOperations, "exploreOperations")
    if operations.menu.operations.isEmpty {
      mistake = mistake ?? "There are no operations to explore. Call `add` for at least one."
    }
    if !explorer.strategy.isSampling {
      mistake =
        "Scenarios are drawn at random, so `.fifo` and `.exhaustive` have none. Leave the strategy out."
    }
    return await perform(search.performRun)
  }
}
