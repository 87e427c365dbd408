import Foundation
import Stillwater
import Testing

/// Needs a process of its own, since it takes every thread of the shared pool.
@Suite(.serialized) struct BusyPool {
  #if INTERPOSED
    @globalActor private actor Store {
      static let shared = Store()
      func touch() {}
    }

    @Test func anActorsDrainMayWaitForOtherTests() async {
      await simulate(limits: .init(watchdog: .seconds(1))) { sim in
        try await sim.outside {
          let end = ContinuousClock.now + .seconds(7)
          for _ in 0..<4 * ProcessInfo.processInfo.activeProcessorCount {
            Task { while ContinuousClock.now < end { usleep(10_000) } }
          }
          Task { @Store in }
        }
        await Store.shared.touch()
      }
    }
  #endif

  @Test func outsideWorkMayWaitForOtherTests() async {
    await simulate(limits: .init(watchdog: .milliseconds(500))) { sim in
      try await sim.outside {
        let end = ContinuousClock.now + .seconds(4)
        await withTaskGroup { group in
          for _ in 0..<4 * ProcessInfo.processInfo.activeProcessorCount {
            group.addTask { while ContinuousClock.now < end {} }
          }
        }
      }
    }
  }
}
