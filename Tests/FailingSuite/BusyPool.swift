import Foundation
import Stillwater
import Testing

/// Needs a process of its own, since it takes every thread of the shared pool.
@Suite struct BusyPool {
  @Test func outsideWorkMayWaitForOtherTests() async {
    await simulate(limits: .init(watchdog: .seconds(1))) { sim in
      try await sim.outside {
        let end = ContinuousClock.now + .milliseconds(1_500)
        await withTaskGroup { group in
          for _ in 0..<4 * ProcessInfo.processInfo.activeProcessorCount {
            group.addTask { while ContinuousClock.now < end {} }
          }
        }
      }
    }
  }
}
