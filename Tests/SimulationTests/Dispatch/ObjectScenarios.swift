#if INTERPOSED
  @preconcurrency import Dispatch
  import Foundation
  import Synchronization
  import TestSupport

  extension DispatchScenario {
    static let objects: [Self] = [
      Self("a work item is waited for", "ab") { log in
        let item = DispatchWorkItem { log.add("a") }
        DispatchQueue.global().async(execute: item)
        item.wait()
        log.add("b")
      },
      Self("a work item notifies", "ab") { log in
        let item = DispatchWorkItem { log.add("a") }
        untilDone { done in
          item.notify(queue: .global()) {
            log.add("b")
            done()
          }
          DispatchQueue.global().async(execute: item)
        }
      },
      Self("a cancelled work item does not run, and still notifies", "true") { log in
        let item = DispatchWorkItem { log.add("ran") }
        item.cancel()
        untilDone { done in
          item.notify(queue: .global(), execute: done)
          DispatchQueue.global().asyncAfter(deadline: .now() + 0.001, execute: item)
        }
        log.add("\(item.isCancelled)")
      },
      Self("a wait for a work item times out", "timedOut") { log in
        log.add("\(DispatchWorkItem {}.wait(timeout: .now() + 0.001))")
      },
      Self("a group waits for its blocks", "aaab") { log in
        let group = DispatchGroup()
        for _ in 0..<3 { DispatchQueue.global().async(group: group) { log.add("a") } }
        group.wait()
        log.add("b")
      },
      Self("a group notifies in order after its last leave", "abc") { log in
        let (group, queue) = (DispatchGroup(), DispatchQueue(label: "q"))
        group.enter()
        for name in ["b", "c"] { group.notify(queue: queue) { log.add(name) } }
        Thread.sleep(forTimeInterval: 0.001)
        log.add("a")
        group.leave()
        queue.sync {}
      },
      Self("an empty group notifies at once", "a") { log in
        untilDone { DispatchGroup().notify(queue: .global(), execute: $0) }
        log.add("a")
      },
      Self("a wait for a group times out", "timedOut success") { log in
        let group = DispatchGroup()
        group.enter()
        let first = group.wait(wallTimeout: .now() + 0.001)
        group.leave()
        log.add("\(first) \(group.wait(timeout: .now()))")
      },
      Self("a semaphore counts, and times out", "successtimedOutsuccess") { log in
        let semaphore = DispatchSemaphore(value: 0)
        semaphore.signal()
        for _ in 0..<2 { log.add("\(semaphore.wait(timeout: .now() + 0.001))") }
        semaphore.signal()
        log.add("\(semaphore.wait(timeout: .now()))")
      },
      Self("a semaphore is a lock", "()()()") { log in
        let semaphore = DispatchSemaphore(value: 1)
        DispatchQueue.concurrentPerform(iterations: 3) { _ in
          semaphore.wait()
          log.add("(")
          usleep(100)
          log.add(")")
          semaphore.signal()
        }
      },
      Self("a Mutex is held across a sleep", "()()") { log in
        let mutex = Mutex(())
        DispatchQueue.concurrentPerform(iterations: 2) { _ in
          mutex.withLock { _ in
            log.add("(")
            usleep(100)
            log.add(")")
          }
        }
      },
      Self("a timer repeats until it is cancelled", "tttc") { log in
        let timer = DispatchSource.makeTimerSource(queue: DispatchQueue(label: "q"))
        timer.schedule(deadline: .now(), repeating: .milliseconds(1))
        timer.setEventHandler {
          log.add("t")
          if log.entries.count == 3 { timer.cancel() }
        }
        untilDone { done in
          timer.setCancelHandler(handler: done)
          timer.activate()
        }
        log.add("c")
      },
      Self("a timer is rescheduled", "r1") { log in
        let timer = DispatchSource.makeTimerSource()
        timer.schedule(deadline: .now() + 3_600)
        timer.setRegistrationHandler { log.add("r") }
        untilDone { done in
          timer.setEventHandler {
            log.add("\(timer.data)")
            done()
          }
          timer.resume()
          timer.schedule(deadline: .now() + 0.001)
        }
        timer.cancel()
      },
      Self("a suspended timer waits", "ab") { log in
        let timer = DispatchSource.makeTimerSource()
        timer.activate()
        timer.suspend()
        timer.schedule(deadline: .now())
        untilDone { done in
          timer.setEventHandler {
            log.add("b")
            done()
          }
          Thread.sleep(forTimeInterval: 0.002)
          log.add("a")
          timer.resume()
        }
      },
      Self("a timer that is released stops", "") { log in
        let timer = DispatchSource.makeTimerSource()
        timer.schedule(deadline: .now() + 3_600)
        timer.setEventHandler { log.add("fired") }
        timer.activate()
      },
      Self("a data source merges", "5") { log in
        let source = DispatchSource.makeUserDataAddSource()
        untilDone { done in
          source.setEventHandler {
            log.add("\(source.data)")
            done()
          }
          source.add(data: 2)
          source.add(data: 3)
          source.activate()
        }
        source.cancel()
      },
      Self("operations wait for their dependencies", "abc") { log in
        let operations = ["a", "b", "c"].map { name in BlockOperation { log.add(name) } }
        operations[2].addDependency(operations[1])
        operations[1].addDependency(operations[0])
        OperationQueue().addOperations(operations.reversed(), waitUntilFinished: true)
      },
      Self("a serial operation queue skips what is cancelled", "ac") { log in
        let queue = OperationQueue()
        queue.maxConcurrentOperationCount = 1
        queue.isSuspended = true
        let operations = ["a", "b", "c"].map { name in BlockOperation { log.add(name) } }
        queue.addOperations(operations, waitUntilFinished: false)
        operations[1].cancel()
        queue.isSuspended = false
        queue.waitUntilAllOperationsAreFinished()
      },
      Self("a condition is signalled, and times out", "a false") { log in
        let condition = NSCondition()
        DispatchQueue.global().async {
          condition.withLock {
            log.add("a")
            condition.signal()
          }
        }
        condition.withLock {
          while log.entries.isEmpty { condition.wait() }
          let end = Date() + 0.001
          log.add(" \(condition.wait(until: end) && condition.wait(until: end))")
        }
      },
    ]
  }
#endif
