import CInterpose
import Synchronization

/// Recognizes a task that is in `Task.sleep`, by where it will go on. Where sleeps are not captured,
/// such a sleep is real.
@available(Stillwater 1, *)
package enum RealSleeps {
  private static let resumeAddresses: Mutex<[UInt]> = Mutex([])

  /// Takes one sleeping task for each form of sleep.
  package static func learn(from sleepers: [Task<Void, any Error>]) {
    let found = sleepers.map { stillwater_task_resume_address($0.address) }
    resumeAddresses.withLock { $0 = found }
  }

  static func isSleeping(_ task: UnsafeMutableRawPointer) -> Bool {
    guard !stillwater_task_is_runnable(task) else { return false }
    let address = stillwater_task_resume_address(task)
    return resumeAddresses.withLock { $0.contains(address) }
  }
}
