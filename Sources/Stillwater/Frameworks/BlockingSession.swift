import Dispatch
import StillwaterRuntime
import Synchronization

/// Performs a session with a synchronous body, for a caller that cannot await.
///
/// The search runs on our own threads, so it needs none of the pool's, which such callers may all
/// be blocking. A body that is called on the main thread is the main thread's code in each run.
@available(Stillwater 1, *)
final class BlockingSession: @unchecked Sendable {
  private let session: Session
  private let code: (Simulation) throws -> Void
  private let isOnMain: Bool = MainThread.isCurrent
  private let outcome: Mutex<Explorer.Outcome?> = Mutex(nil)
  private let hasEnded: DispatchSemaphore = DispatchSemaphore(value: 0)

  init(_ session: Session, code: @escaping (Simulation) throws -> Void) {
    self.session = session
    self.code = code
  }

  @discardableResult
  func perform() -> Explorer.Outcome {
    if let timeline: Timeline = Timeline.current {
      return NestedCall(session, in: timeline).performBlocking(code)
    }
    Creator.noteCallerWillBlock()
    let search: Task<Void, Never> = Task(executorPreference: RunQueue.shared) { [self] in
      let result: Explorer.Outcome = await session.perform(runBody)
      outcome.withLock { $0 = result }
      if isOnMain { MainThread.perform {} } else { hasEnded.signal() }
    }
    // Synchronous code can have no cancellation handler, so it looks now and then.
    let isDone: () -> Bool = { [self] in
      if Task.isCancelled { search.cancel() }
      return outcome.withLock { $0 != nil }
    }
    if isOnMain { MainThread.serve(until: isDone) }
    while true {
      if isDone(), let result: Explorer.Outcome = outcome.withLock({ $0 }) { return result }
      _ = hasEnded.wait(timeout: .now() + MainThread.timeBetweenLooks)
    }
  }

  private func runBody(_ sim: Simulation) async throws {
    guard isOnMain else { return try code(sim) }
    guard Timeline.controlsDispatch else { return try runAsMainThread(sim) }
    try await MainActor.run { try runAsMainThread(sim) }
  }

  private func runAsMainThread(_ sim: Simulation) throws {
    var result: Result<Void, any Error> = .success(())
    sim.timeline.asMainThread { result = Result { try code(sim) } }
    try result.get()
  }
}
