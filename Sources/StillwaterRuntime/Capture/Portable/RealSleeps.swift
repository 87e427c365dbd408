import CInterpose
import Synchronization

/// Recognizes a task that is in the standard library's own sleep, by where it will go on.
///
/// Without interposition, that is where code outside the test program's file sleeps.
@available(Stillwater 1, *)
package enum RealSleeps {
  private static let resumeAddresses: Mutex<[UInt]> = Mutex([])
  private static let problem: Mutex<String?> = Mutex(nil)

  /// Why a run's sleep is real, as the end of a sentence.
  static var reason: String {
    problem.withLock { $0 }.map { "sleeps cannot be captured in this process: \($0)" }
      ?? """
      the code that sleeps is not linked into the same file as Stillwater. An app's own code is not, and nor is a \
      dynamic framework's.
      """
  }

  /// Watches one task in each form of sleep. Call it on the `RunQueue`, outside any run.
  package static func learn() async {
    let sleeps: [@Sendable () async throws -> Void] = [
      { try await Task.sleep(nanoseconds: 600_000_000_000) },
      { try await ContinuousClock().sleep(for: .seconds(600)) },
      { try await SuspendingClock().sleep(for: .seconds(600)) },
    ]
    for sleep in sleeps {
      let sleeper = Task.detached(executorPreference: RunQueue.shared, operation: sleep)
      while stillwater_task_is_runnable(sleeper.address) { await Task.yield() }
      resumeAddresses.withLock { $0.append(stillwater_task_resume_address(sleeper.address)) }
      sleeper.cancel()
    }
  }

  /// Makes every plain sleep real, so that a run which has one fails with `reason`.
  package static func stopCapturing(because reason: String) {
    stillwater_remove_sleep_hooks()
    problem.withLock { $0 = reason }
  }

  static func isSleeping(_ task: UnsafeMutableRawPointer) -> Bool {
    guard !stillwater_task_is_runnable(task) else { return false }
    let address = stillwater_task_resume_address(task)
    return resumeAddresses.withLock { $0.contains(address) }
  }
}
