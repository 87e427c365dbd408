#if INTERPOSED
  import Foundation
  import TestSupport

  private let olderQueue = DispatchQueue(label: "older")

  extension DispatchScenario {
    static let queues: [Self] = [
      Self("a serial queue keeps its order", "abc") { log in
        let queue = DispatchQueue(label: "q")
        for name in ["a", "b"] { queue.async { log.add(name) } }
        queue.sync { log.add("c") }
      },
      Self("a queue that is older than the run", "ab") { log in
        olderQueue.async { log.add("a") }
        olderQueue.sync { log.add("b") }
      },
      Self("asyncAndWait, which Swift's overlay lacks on Linux", "ab") { log in
        typealias Call = @convention(c) (OpaquePointer, @convention(block) () -> Void) -> Void
        let symbol = dlsym(dlopen(nil, RTLD_NOW), "dispatch_async_and_wait")
        let queue = DispatchQueue(label: "q")
        queue.async { log.add("a") }
        guard let real = Mirror(reflecting: queue).descendant("__wrapped") as? OpaquePointer else {
          return
        }
        unsafeBitCast(symbol, to: Call.self)(real) { log.add("b") }
        withExtendedLifetime(queue) {}
      },
      Self("sync returns and rethrows", "7bug") { log in
        let queue = DispatchQueue(label: "q")
        log.add("\(queue.sync { 7 })")
        do { try queue.sync { throw Bug() } } catch { log.add("bug") }
      },
      Self("the main queue and the main actor are one lane", "abc") { log in
        DispatchQueue.main.async { log.add("a") }
        Task { @MainActor in log.add("b") }
        DispatchQueue.main.sync { MainActor.assumeIsolated { log.add("c") } }
      },
      Self("a barrier waits, and is waited for", "rrWrrE") { log in
        let queue = DispatchQueue(label: "q", attributes: .concurrent)
        for _ in 0..<2 { queue.async { log.add("r") } }
        queue.async(flags: .barrier) { log.add("W") }
        for _ in 0..<2 { queue.async { log.add("r") } }
        queue.sync(flags: .barrier) { log.add("E") }
      },
      Self("a work item's barrier flag", "rWr") { log in
        let queue = DispatchQueue(label: "q", attributes: .concurrent)
        queue.async { log.add("r") }
        queue.async(execute: DispatchWorkItem(flags: .barrier) { log.add("W") })
        queue.sync { log.add("r") }
      },
      Self("a concurrent queue overlaps its blocks", "ab") { log in
        let queue = DispatchQueue(label: "q", attributes: .concurrent)
        untilDone { done in
          queue.async {
            untilDone { inner in
              queue.async {
                log.add("a")
                inner()
              }
            }
            log.add("b")
            done()
          }
        }
      },
      Self("a global queue ignores barriers", "a") { log in
        DispatchQueue.global().sync(flags: .barrier) {
          DispatchQueue.global().sync { log.add("a") }
        }
      },
      Self("queues that share a target exclude each other", "()()") { log in
        let (target, group) = (DispatchQueue(label: "target"), DispatchGroup())
        for label in ["a", "b"] {
          DispatchQueue(label: label, target: target).async(group: group) {
            log.add("(")
            Thread.sleep(forTimeInterval: 0.001)
            log.add(")")
          }
        }
        group.wait()
      },
      Self("a queue keeps its place on its target until it is empty", "acb") { log in
        let target = DispatchQueue(label: "target")
        let (first, second) = (
          DispatchQueue(label: "1", target: target), DispatchQueue(label: "2", target: target)
        )
        target.suspend()
        first.async { log.add("a") }
        second.async { log.add("b") }
        first.async { log.add("c") }
        target.resume()
        second.sync {}
      },
      Self("a queue that targets main", "main") { log in
        untilDone { done in
          DispatchQueue(label: "q", target: .main).async {
            dispatchPrecondition(condition: .onQueue(.main))
            log.add("main")
            done()
          }
        }
      },
      Self("suspensions are counted", "abc") { log in
        let queue = DispatchQueue(label: "q")
        queue.suspend()
        queue.suspend()
        queue.async { log.add("c") }
        for name in ["a", "b"] {
          Thread.sleep(forTimeInterval: 0.001)
          log.add(name)
          queue.resume()
        }
        queue.sync {}
      },
      Self("a block suspends its own queue", "abc") { log in
        let queue = DispatchQueue(label: "q")
        untilDone { done in
          queue.async {
            queue.suspend()
            queue.async { log.add("c") }
            log.add("a")
            done()
          }
        }
        Thread.sleep(forTimeInterval: 0.001)
        log.add("b")
        queue.resume()
        queue.sync {}
      },
      Self("an inactive queue gets a target and is activated", "ab") { log in
        let queue = DispatchQueue(label: "q", attributes: .initiallyInactive)
        let target = DispatchQueue(label: "target")
        queue.async {
          dispatchPrecondition(condition: .onQueue(target))
          log.add("b")
        }
        queue.setTarget(queue: target)
        Thread.sleep(forTimeInterval: 0.001)
        log.add("a")
        queue.activate()
        queue.sync {}
      },
      Self("asyncAfter waits for its deadline", "true") { log in
        let deadline = DispatchTime.now() + .milliseconds(5)
        untilDone { DispatchQueue.global().asyncAfter(deadline: deadline, execute: $0) }
        log.add("\(DispatchTime.now() >= deadline)")
      },
      Self("asyncAfter waits for its wall deadline", "true") { log in
        let start = Date()
        untilDone { DispatchQueue.main.asyncAfter(wallDeadline: .now() + 0.005, execute: $0) }
        log.add("\(Date().timeIntervalSince(start) > 0.0049)")
      },
      Self("concurrentPerform runs every index once", "780") { log in
        let indices = Log<Int>()
        DispatchQueue.concurrentPerform(iterations: 40) { indices.add($0) }
        DispatchQueue.concurrentPerform(iterations: 0) { indices.add($0 + 1) }
        log.add("\(indices.entries.reduce(0, +))")
      },
      Self("getSpecific looks through targets", "none inner outer ") { log in
        let key = DispatchSpecificKey<String>()
        let outer = DispatchQueue(label: "outer")
        let (inner, plain) = (
          DispatchQueue(label: "i", target: outer), DispatchQueue(label: "p", target: outer)
        )
        outer.setSpecific(key: key, value: "outer")
        inner.setSpecific(key: key, value: "inner")
        let read = { log.add("\(DispatchQueue.getSpecific(key: key) ?? "none") ") }
        read()
        inner.sync(execute: read)
        plain.sync(execute: read)
      },
      Self("preconditions hold through nested sync", "ok") { log in
        let (outer, inner) = (
          DispatchQueue(label: "o"), DispatchQueue(label: "i", attributes: .concurrent)
        )
        outer.sync {
          inner.sync(flags: .barrier) {
            dispatchPrecondition(condition: .onQueue(outer))
            dispatchPrecondition(condition: .onQueueAsBarrier(inner))
            dispatchPrecondition(condition: .notOnQueue(.main))
            log.add(Thread.isMainThread ? "main" : "ok")
          }
        }
      },
      Self("a lock is held across sync", "()()") { log in
        let (lock, queue) = (NSLock(), DispatchQueue(label: "q"))
        DispatchQueue.concurrentPerform(iterations: 2) { _ in
          lock.withLock {
            queue.sync { log.add("(") }
            queue.sync { log.add(")") }
          }
        }
      },
    ]
  }
#endif
