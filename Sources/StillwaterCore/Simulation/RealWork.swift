import Dispatch
import StillwaterRuntime

/// One call of `sim.outside`: a real task, which is held back until the timeline waits for it.
///
/// This module is built as the user's code is. An optimized async function makes fewer hops, and each
/// hop onto an actor is a step that tokens count.
@available(Stillwater 1, *)
struct RealWork<Value: Sendable>: @unchecked Sendable {
  private let call: OutsideCall
  private var task: Task<Void, Never>?

  /// Call it on the timeline. The task inherits the caller's task-local values.
  init(
    on timeline: Timeline, preferring executor: (any TaskExecutor)? = nil,
    _ work: @escaping @Sendable () async throws -> Value
  ) {
    let (gate, opener) = AsyncStream<Void>.makeStream()
    let call = OutsideCall(on: timeline, start: opener.finish)
    self.call = call
    withoutCapture {
      task = Task(executorPreference: executor) {
        for await _ in gate {}
        let result: Result<Value, any Error>
        do {
          if timeline.isWindingDown { throw CancellationError() }
          result = .success(try await Timeline.served.withValue(timeline, operation: work))
        } catch {
          result = .failure(error)
        }
        call.finish(with: result)
      }
    }
  }

  /// Suspends the simulated caller until the timeline takes the result.
  func value(isolation: isolated (any Actor)? = #isolation) async throws -> Value {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { call.resumeCaller = $0.resume }
    } onCancel: {
      withoutCapture { task?.cancel() }
    }
    return try result.get()
  }

  /// The same for a caller that blocks.
  func waitForValue(on timeline: Timeline) throws -> Value {
    timeline.block { call.resumeCaller = $0 }
    return try result.get()
  }

  /// Awaiting the task itself would be a wait for a real thread.
  private var result: Result<Value, any Error> {
    call.result as? Result<Value, any Error> ?? .failure(CancellationError())
  }
}

/// Gives each job a thread. Synchronous tests may be blocking every thread of the shared pool while
/// they wait for their runs, so their real work cannot count on one.
@available(Stillwater 1, *)
final class OwnThreadExecutor: TaskExecutor {
  static let shared: OwnThreadExecutor = OwnThreadExecutor()

  func enqueue(_ job: UnownedJob) {
    let perform: @Sendable () -> Void = { [self] in
      job.runSynchronously(on: asUnownedTaskExecutor())
    }
    // If the system refuses a thread, the pool is all that is left.
    if !RealThread.start(named: "outside", perform) {
      DispatchQueue.global().async(execute: perform)
    }
  }
}
