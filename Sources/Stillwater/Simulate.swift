import Foundation

/// Runs `body` once, one step at a time, first in first out, on a virtual clock.
///
/// Tasks, actors, sleeps and Dispatch queues that the body starts are on the same timeline, and time
/// jumps ahead whenever nothing can run. A failure is reported to the running test.
///
/// - Parameters:
///   - leftovers: What becomes of work that is unfinished when the body returns.
///   - limits: When to give up on the run.
///   - start: What `Date()` is as the run begins.
///   - isolation: The caller's actor, which the body shares. Leave it out.
///   - fileID: Where to report a failure that has no line of its own.
///   - filePath: Likewise.
///   - line: Likewise.
///   - body: The test.
@available(Stillwater 1, *)
public func simulate(
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  @_implicitSelfCapture _ body: @escaping (Simulation) async throws -> Void
) async {
  let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
  let options: RunOptions = RunOptions(leftovers: leftovers, limits: limits, start: start)
  _ = await Session(.simulate, options, at: location).perform(body)
}

/// Runs a synchronous `body` once on a virtual clock, and blocks until that run has ended.
///
/// Called on the main thread, the body is on the run's main thread. The arguments mean what they do
/// for the form with `await`.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func simulate(
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  startingAt start: Date = Date(timeIntervalSinceReferenceDate: 0),
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  @_implicitSelfCapture _ body: @escaping (Simulation) throws -> Void
) {
  let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
  let options: RunOptions = RunOptions(leftovers: leftovers, limits: limits, start: start)
  BlockingSession(Session(.simulate, options, at: location), code: body).perform()
}

@available(Stillwater 1, *)
extension Simulation {
  /// The `sim` of the run that is calling, for a test that is simulated as a whole.
  ///
  /// Outside a run, any use of it fails the test as a misuse.
  public static var current: Simulation {
    let timeline: Timeline =
      Timeline.enclosing
      ?? .none { reportFailure($0.kind, $0.message, at: $0.location ?? .unknown) }
    return Simulation(on: timeline)
  }
}
