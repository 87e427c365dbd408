#if INTERPOSED
  import Foundation
  import Stillwater
  import StillwaterRuntime
  import TestSupport
  import Testing

  /// Where real threads and the run's blocks meet.
  @Suite struct OutsideWorkTests {
    @Test func eachSignalWakesAWaiter() async {
      await simulate { sim in
        let (semaphore, log) = (DispatchSemaphore(value: 0), Log<Int>())
        for index in 0..<3 {
          DispatchQueue.global().async {
            semaphore.wait()
            log.add(index)
          }
        }
        try await sim.outside { for _ in 0..<3 { semaphore.signal() } }
        await sim.settle()
        #expect(log.entries == [0, 1, 2])
      }
    }

    @Test(arguments: [false, true]) func itStartsAfterALongLineOfReadyBlocks(blocks: Bool) async {
      await simulate { sim in
        let (queue, log) = (DispatchQueue(label: "db"), Log<Int>())
        for index in 0..<5_000 {
          queue.async { blocks ? DispatchQueue.global().sync { log.add(index) } : log.add(index) }
        }
        let count = try await sim.outside { log.entries.count }
        #expect(count == 5_000)
      }
    }

    @Test func aBlockMayPollForItWhileOthersWaitBehindThatBlock() async {
      await simulate { sim in
        let (queue, log) = (DispatchQueue(label: "db"), Log<Int>())
        queue.async { while DispatchQueue.global().sync(execute: { log.entries.isEmpty }) {} }
        queue.async {}
        try await sim.outside { log.add(1) }
      }
    }

    @Test func groupsThatItEmptiesNotifyInTheOrderOfTheirFirstUse() async {
      await simulate { sim in
        let (queue, log) = (DispatchQueue(label: "q"), Log<Int>())
        let groups = (0..<12).map { _ in DispatchGroup() }
        for (index, group) in groups.enumerated() {
          group.enter()
          group.notify(queue: queue) { log.add(index) }
        }
        // As a real thread would, but all before the run next looks.
        withoutCapture { for group in groups { group.leave() } }
        try await sim.outside {}
        await sim.settle()
        #expect(log.entries == Array(0..<12))
      }
    }
  }
#endif
