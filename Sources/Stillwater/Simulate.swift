/// Runs `body` once, one step at a time, first in first out, on a virtual clock.
///
/// Tasks, actors, sleeps and Dispatch queues that the body starts are on the same timeline, and time
/// jumps ahead whenever nothing can run. A failure is reported to the running test.
///
/// - Parameters:
///   - leftovers: What becomes of work that is unfinished when the body returns.
///   - limits: When to give up on the run.
///   - isolation: The caller's actor, which the body shares. Leave it out.
///   - fileID: Where to report a failure that has no line of its own.
///   - filePath: Likewise.
///   - line: Likewise.
///   - body: The test.
@available(Stillwater 1, *)
public func simulate(
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ body: @escaping (Simulation) async throws -> Void
) async {
  let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
  let session: Session = Session(.simulate, leftovers, limits, at: location, body: body)
  _ = await session.perform(Explorer(.fifo))
}
