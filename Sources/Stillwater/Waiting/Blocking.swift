import Foundation
import StillwaterRuntime

/// Returns whether the caller may block its thread, and reports a misuse if not.
@available(Stillwater 1, *)
func mayBlock(at location: SourceLine) -> Bool {
  if let timeline: Timeline = Timeline.current { return timeline.allowsBlocking(at: location) }
  guard isInMainActorTask else { return true }
  let message: String = """
    This wait blocks its thread, which would stop the main actor. Call it with `await`, from an \
    async function.
    """
  reportFailure(.misuse, message, at: location)
  return false
}

/// Such a task is itself a block of the main queue, so no run loop can serve that queue meanwhile.
@available(Stillwater 1, *)
private var isInMainActorTask: Bool {
  let isInTask: Bool = withUnsafeCurrentTask { (task: UnsafeCurrentTask?) in task != nil }
  return isInTask && isOnMainQueue
}

/// Blocks in real time until `isDone`, which is asked once more when time is up. Keeps the run loop running,
/// which on the main thread serves the main queue.
@available(Stillwater 1, *)
func block(for timeout: Duration, until isDone: (_ isLastLook: Bool) -> Bool) {
  var backoff: Backoff = Backoff(timeout: timeout)
  while true {
    let isLastLook: Bool = backoff.isTimeUp
    if isDone(isLastLook) || isLastLook { return }
    let seconds: TimeInterval = max(0, backoff.nextPause() / .seconds(1))
    // A run loop with nothing to serve returns at once.
    if !RunLoop.current.run(mode: .default, before: Date(timeIntervalSinceNow: seconds)) {
      Thread.sleep(forTimeInterval: seconds)
    }
  }
}
