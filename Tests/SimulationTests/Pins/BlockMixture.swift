#if INTERPOSED
  @preconcurrency import Dispatch
  import Foundation
  import StillwaterSearch
  import TestSupport

  /// The part of a `Mixture` that uses Dispatch and blocking calls.
  final class BlockMixture: Sendable {
    private let log: Log<String>
    private let queues: [DispatchQueue]
    private let semaphore = DispatchSemaphore(value: 0)
    private let group = DispatchGroup()
    private let lock = NSLock()
    private let condition = NSCondition()

    init(log: Log<String>) {
      self.log = log
      let serial = DispatchQueue(label: "serial")
      queues = [
        serial, DispatchQueue(label: "wide", attributes: .concurrent), .global(), .main,
        DispatchQueue(label: "inner", target: serial), DispatchQueue(label: "other"),
      ]
    }

    func act(seed: UInt64, depth: Int) {
      var random = Generator(seed: seed)
      for _ in 0..<2 {
        let (choice, inner) = (random.next(below: 17), random.next())
        let (queue, delay) = (queues[random.next(below: 6)], Double(random.next(below: 3)))
        let child: @Sendable () -> Void = { [self] in
          log.add(letter(inner).uppercased())
          if depth > 0 { act(seed: inner, depth: depth - 1) }
        }
        switch choice {
        case 0, 1: queue.async(execute: child)
        case 2: queues[1].async(flags: .barrier, execute: child)
        case 3: queue.asyncAfter(deadline: .now() + delay, execute: child)
        case 4: queue.sync(execute: child)
        case 5: log.add(semaphore.wait(timeout: .now() + delay) == .success ? "+" : "-")
        case 6: semaphore.signal()
        case 7: queue.async(group: group, execute: child)
        case 8: group.notify(queue: queue, execute: child)
        case 9: log.add(group.wait(timeout: .now() + delay) == .success ? "+" : "-")
        case 10: Thread.sleep(forTimeInterval: delay / 10)
        case 11: lock.withLock { _ = usleep(UInt32(delay) * 500_000) }
        case 12: DispatchQueue.concurrentPerform(iterations: 2) { _ in child() }
        case 13:
          queues[5].suspend()
          DispatchQueue.global().asyncAfter(deadline: .now() + delay) { self.queues[5].resume() }
        case 14:
          let item = DispatchWorkItem(block: child)
          queue.asyncAfter(deadline: .now() + 1, execute: item)
          DispatchQueue.global().asyncAfter(deadline: .now() + delay) { item.cancel() }
        case 15:
          condition.withLock {
            condition.signal()
            log.add(condition.wait(until: Date() + delay) ? "+" : "-")
          }
        default:
          let timer = DispatchSource.makeTimerSource(queue: queue)
          timer.schedule(deadline: .now() + delay, repeating: 1)
          timer.setEventHandler { [log] in log.add("*") }
          timer.setCancelHandler(handler: child)
          timer.activate()
          DispatchQueue.global().asyncAfter(deadline: .now() + 2) { timer.cancel() }
        }
      }
    }
  }
#endif
