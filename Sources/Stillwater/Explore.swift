import Foundation

/// Runs `body` under many schedules, and fails the running test with the shortest that fails.
///
/// The body runs many times, so it must make its own state each time. With neither `runs` nor `time`, the
/// search goes on while it finds new orderings, up to a limit of work. The variables `STILLWATER_REPLAY`,
/// `STILLWATER_SEED`, `STILLWATER_RUNS`, `STILLWATER_TIME` and `STILLWATER_SHARD` override the
/// arguments, except that a `.replay` keeps its own token.
///
/// - Parameters:
///   - strategy: How the schedules are chosen.
///   - runs: The most schedules to try. For a replay, this limits the search that it falls back on.
///   - time: For how long to search, in real time.
///   - seed: Decides which schedules a sampling strategy tries, and the runs' random numbers.
///   - leftovers: What becomes of work that is unfinished when the body returns.
///   - limits: When to give up on a run.
///   - start: What `Date()` is as each run begins.
///   - drift: How late ready work may be, so that a timer can overtake it.
///   - switching: Where the search may switch from one agent to another.
///   - regressions: Tokens whose schedules are replayed before the search.
///   - knownRaces: Variables, such as `Cache.entries`, whose data races are a warning and no failure.
///   - isolation: The caller's actor, which the body shares. Leave it out.
///   - fileID: Where to report a failure that has no line of its own.
///   - filePath: Likewise.
///   - line: Likewise.
///   - body: The test.
/// - Returns: What the search found, and how much it covered.
@available(Stillwater 1, *)
@discardableResult
public func explore<Seed: BinaryInteger>(
  _ strategy: Explorer.Strategy = .portfolio, runs: Int? = nil, for time: Duration? = nil,
  seed: Seed = UInt64(0),
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
  drift: Duration = .zero, switching: Explorer.Switching = .anywhere,
  regressions: [String] = [], knownRaces: [String] = [],
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  @_implicitSelfCapture _ body: @escaping (Simulation) async throws -> Void
) async -> Explorer.Outcome {
  let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
  let options: RunOptions = RunOptions(
    leftovers: leftovers, limits: limits, start: start,
    search: SearchOptions(
      drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces))
  let explorer: Explorer = Explorer(strategy, runs: runs, for: time, seed: seed)
  return await Session(.explore(explorer), options, at: location).perform(body)
}

/// Runs a synchronous `body` under many schedules, and blocks until the search has ended.
///
/// Called on the main thread, the body is on each run's main thread. The arguments mean what they
/// do for the form with `await`.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
@discardableResult
public func explore<Seed: BinaryInteger>(
  _ strategy: Explorer.Strategy = .portfolio, runs: Int? = nil, for time: Duration? = nil,
  seed: Seed = UInt64(0),
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
  drift: Duration = .zero, switching: Explorer.Switching = .anywhere,
  regressions: [String] = [], knownRaces: [String] = [],
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  @_implicitSelfCapture _ body: @escaping (Simulation) throws -> Void
) -> Explorer.Outcome {
  let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
  let options: RunOptions = RunOptions(
    leftovers: leftovers, limits: limits, start: start,
    search: SearchOptions(
      drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces))
  let explorer: Explorer = Explorer(strategy, runs: runs, for: time, seed: seed)
  return BlockingSession(Session(.explore(explorer), options, at: location), code: body).perform()
}

@available(Stillwater 1, *)
extension Explorer {
  /// Searches `body`'s schedules, and returns the outcome without reporting it to any test.
  ///
  /// The arguments mean what they do for `explore`. Under Swift Testing, a failed `#expect` in the
  /// body becomes the outcome's failure. XCTest always shows a failed `XCTAssert`.
  public func run(
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
    drift: Duration = .zero, switching: Explorer.Switching = .anywhere,
    regressions: [String] = [], knownRaces: [String] = [],
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    @_implicitSelfCapture _ body: @escaping (Simulation) async throws -> Void
  ) async -> Outcome {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let options: RunOptions = RunOptions(
      leftovers: leftovers, limits: limits, start: start,
      search: SearchOptions(
        drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces))
    return await Session(.silent(self), options, at: location).perform(body)
  }

  /// Searches a synchronous `body`'s schedules, and blocks until it has the outcome.
  @available(*, noasync)
  @_disfavoredOverload
  public func run(
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
    drift: Duration = .zero, switching: Explorer.Switching = .anywhere,
    regressions: [String] = [], knownRaces: [String] = [],
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    @_implicitSelfCapture _ body: @escaping (Simulation) throws -> Void
  ) -> Outcome {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let options: RunOptions = RunOptions(
      leftovers: leftovers, limits: limits, start: start,
      search: SearchOptions(
        drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces))
    return BlockingSession(Session(.silent(self), options, at: location), code: body).perform()
  }
}
