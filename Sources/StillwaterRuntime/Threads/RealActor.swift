import CInterpose
import Foundation
import Synchronization

/// Locks a real actor for the length of a step.
///
/// If a real thread is using the actor, a job waits in its real mailbox. When that job runs, it does
/// nothing but keep the actor locked, while the step runs on the step's own thread.
@available(Stillwater 1, *)
final class RealActor: Sendable {
  private static let contended: Mutex<[UInt: RealActor]> = Mutex([:])
  /// How often to ask again for a thread that is no executor's, before making do with one that is.
  private static let refusalLimit: Int = 100

  private let granted: DispatchSemaphore = DispatchSemaphore(value: 0)
  private let returned: DispatchSemaphore = DispatchSemaphore(value: 0)
  private let isKeptByExecutor: Atomic<Bool> = Atomic(false)

  /// Returns false if the step was abandoned in `work`.
  static func hold(
    _ actor: UnsafeMutableRawPointer,
    calling work: @convention(c) (UnsafeMutableRawPointer) -> Void,
    with context: UnsafeMutableRawPointer
  ) -> Bool {
    var refusalCount = 0
    while true {
      let result = stillwater_with_actor_locked(actor, work, context) {
        RealActor.at($0).keepLocked()
      }
      guard result == .contended else { return result == .returned }
      let waiting = at(actor)
      waiting.granted.wait()
      // A thread of a preferred executor has that executor's queue too, which a later step may need.
      guard waiting.isKeptByExecutor.load(ordering: .relaxed), refusalCount < refusalLimit else {
        defer { waiting.returned.signal() }
        return stillwater_call_abandonable(work, context)
      }
      waiting.returned.signal()
      refusalCount += 1
      usleep(useconds_t(10 * refusalCount))
    }
  }

  private func keepLocked() {
    isKeptByExecutor.store(stillwater_is_in_own_executor(), ordering: .relaxed)
    granted.signal()
    returned.wait()
  }

  private static func at(_ actor: UnsafeMutableRawPointer) -> RealActor {
    let key = UInt(bitPattern: actor)
    return contended.withLock { all in
      let found = all[key] ?? RealActor()
      all[key] = found
      return found
    }
  }
}
