import CInterpose
import Dispatch
import Synchronization

/// Locks a real actor for the length of a step.
///
/// If a real thread is using the actor, a job waits in its real mailbox. When that job runs, it does
/// nothing but keep the actor locked, while the step runs on the step's own thread.
@available(Stillwater 1, *)
final class RealActor: Sendable {
  private static let contended: Mutex<[UInt: RealActor]> = Mutex([:])

  private let granted: DispatchSemaphore = DispatchSemaphore(value: 0)
  private let returned: DispatchSemaphore = DispatchSemaphore(value: 0)

  /// Returns false if the step was abandoned in `work`.
  static func hold(
    _ actor: UnsafeMutableRawPointer,
    calling work: @convention(c) (UnsafeMutableRawPointer) -> Void,
    with context: UnsafeMutableRawPointer
  ) -> Bool {
    let result: StillwaterLockedCall = stillwater_with_actor_locked(actor, work, context) { actor in
      let waiting: RealActor = RealActor.at(actor)
      waiting.granted.signal()
      waiting.returned.wait()
    }
    guard result == .contended else { return result == .returned }
    let waiting: RealActor = at(actor)
    waiting.granted.wait()
    defer { waiting.returned.signal() }
    return stillwater_call_abandonable(work, context)
  }

  private static func at(_ actor: UnsafeMutableRawPointer) -> RealActor {
    let key: UInt = UInt(bitPattern: actor)
    return contended.withLock { all in
      let found: RealActor = all[key] ?? RealActor()
      all[key] = found
      return found
    }
  }
}
