#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Each scenario has several results. A complete search has exactly these, and the real thing no other.
  @Suite struct SystemOrderTests {
    @Test(arguments: scenarios) func agreesWithTheSystem(_ scenario: DispatchScenario) async {
      let expected = Set(scenario.expected.components(separatedBy: " | "))
      #expect(expected.contains(await scenario.result(on: Thread.detachNewThread)))
      // A build that cannot skip equivalent orders has too many schedules for some scenarios.
      let explorer = Explorer(.exhaustive(), runs: seesAllSharing ? 20_000 : 3_000)
      let (logs, outcome) = await everyLog(explorer) { _, log in scenario.run(log) }
      #expect(seesAllSharing ? outcome.isExhaustive : outcome.failure == nil, "\(outcome)")
      #expect(seesAllSharing ? logs == expected : logs.isSubset(of: expected))
    }

    /// Each gives `work` to a queue by a call that is the caller's last before it queues its own.
    private static let handOvers: [String: HandOver] = [
      "asyncAfter": { queue, work in { queue.asyncAfter(deadline: .now(), execute: work) } },
      "notify": { queue, work in
        let group = DispatchGroup()
        return { group.notify(queue: queue, execute: work) }
      },
      "resume": { queue, work in
        queue.suspend()
        queue.async(execute: work)
        return { queue.resume() }
      },
      "activate": { queue, work in
        let source = DispatchSource.makeUserDataAddSource(queue: queue)
        source.setRegistrationHandler(handler: finishing(source, work))
        return { source.activate() }
      },
      "add": { queue, work in
        let source = DispatchSource.makeUserDataAddSource(queue: queue)
        source.setEventHandler(handler: finishing(source, work))
        source.activate()
        return { source.add(data: 1) }
      },
      "cancel": { queue, work in
        let source = DispatchSource.makeUserDataAddSource(queue: queue)
        source.setCancelHandler(handler: work)
        source.activate()
        return { source.cancel() }
      },
      "schedule": { queue, work in
        let source = DispatchSource.makeTimerSource(queue: queue)
        source.setEventHandler(handler: finishing(source, work))
        source.activate()
        return { source.schedule(deadline: .now()) }
      },
      "deinit": { _, work in
        var farewell: Farewell? = Farewell(work)
        return { _ = farewell.take() }
      },
    ]

    private typealias HandOver =
      @Sendable (DispatchQueue, @escaping @Sendable () -> Void) -> () -> Void

    @MainActor private final class Farewell {
      private let work: @Sendable () -> Void

      nonisolated init(_ work: @escaping @Sendable () -> Void) { self.work = work }
      isolated deinit { work() }
    }

    private static func finishing(
      _ source: any DispatchSourceProtocol, _ work: @escaping () -> Void
    )
      -> () -> Void
    {
      {
        source.cancel()
        work()
      }
    }

    @Test(arguments: handOvers.keys.sorted())
    func workMayOvertakeTheCallerThatStartedIt(by name: String) async {
      let scenario = DispatchScenario(name, "cw | wc") { log in
        let (results, done) = (DispatchQueue(label: "results"), DispatchSemaphore(value: 0))
        let note: @Sendable (String) -> Void = { text in
          results.async {
            log.add(text)
            done.signal()
          }
        }
        let call = Self.handOvers[name]?(DispatchQueue(label: "q")) { note("w") }
        withExtendedLifetime(call) {
          call?()
          note("c")
          for _ in 0..<2 { done.wait() }
        }
      }
      await agreesWithTheSystem(scenario)
    }

    private static let scenarios: [DispatchScenario] = [
      .init("a block and a timer source that are due together", "bs | sb") { log in
        let (queue, done) = (DispatchQueue(label: "q"), DispatchSemaphore(value: 0))
        let timer = DispatchSource.makeTimerSource(queue: queue)
        let note: @Sendable (String) -> Void = {
          log.add($0)
          done.signal()
        }
        queue.asyncAfter(deadline: .now() + 0.01) { note("b") }
        timer.setEventHandler { note("s") }
        timer.schedule(deadline: .now() + 0.01)
        timer.activate()
        for _ in 0..<2 { done.wait() }
        timer.cancel()
      },
      .init("a timer that is moved may overtake its mover", "ct | tc") { log in
        let (results, done) = (DispatchQueue(label: "results"), DispatchSemaphore(value: 0))
        nonisolated(unsafe) let timer = Timer(fire: Date() + 3_600, interval: 0, repeats: false) {
          _ in
          results.async { log.add("t") }
          usleep(10_000)
        }
        Thread.detachNewThread {
          RunLoop.current.add(timer, forMode: .default)
          RunLoop.current.run()
          done.signal()
        }
        usleep(10_000)
        timer.fireDate = Date()
        results.async { log.add("c") }
        usleep(20_000)
        done.wait()
        results.sync {}
      },
      .init("a cancel between two looks", "false false | false true | true true") { log in
        nonisolated(unsafe) let item = DispatchWorkItem {}
        together({ item.cancel() }, { log.add("\(item.isCancelled) \(item.isCancelled)") })
      },
      .init("a cancelled item notifies before its canceller goes on", "cn | nc | icn | inc | cin") {
        log in
        let (queue, done) = (DispatchQueue(label: "q"), DispatchGroup())
        let item = DispatchWorkItem { log.add("i") }
        done.enter()
        item.notify(queue: queue) {
          log.add("n")
          done.leave()
        }
        DispatchQueue.global().async(execute: item)
        item.cancel()
        queue.async(group: done) { log.add("c") }
        done.wait()
      },
      .init("a source registers before its first event", "rec") { log in
        let (source, done) = (DispatchSource.makeUserDataAddSource(), DispatchSemaphore(value: 0))
        source.setRegistrationHandler { log.add("r") }
        source.setEventHandler(handler: finishing(source) { log.add("e") })
        source.setCancelHandler {
          log.add("c")
          done.signal()
        }
        source.activate()
        source.add(data: 1)
        done.wait()
      },
      .init("a signal at the timeout", "success | timedOut") { log in
        let semaphore = DispatchSemaphore(value: 0)
        DispatchQueue.global().asyncAfter(deadline: .now() + 0.01) { semaphore.signal() }
        log.add("\(semaphore.wait(timeout: .now() + 0.01))")
      },
      .init("a late waiter and a sleeper", "ls | sl") { log in
        let (gate, done) = (DispatchSemaphore(value: 0), DispatchGroup())
        let pass: @Sendable (String) -> Void = {
          gate.wait()
          log.add($0)
          gate.signal()
        }
        DispatchQueue.global().async(group: done) { pass("s") }
        usleep(10_000)
        gate.signal()
        pass("l")
        done.wait()
      },
      .init("queues that share a target", "123 | 132") { log in
        let (target, done) = (DispatchQueue(label: "target"), DispatchGroup())
        let queues = ["a", "b"].map { DispatchQueue(label: $0, target: target) }
        for index in 0..<3 { queues[index % 2].async(group: done) { log.add("\(index + 1)") } }
        done.wait()
      },
      .init("a queue goes behind its target's work after a sync", "tq") { log in
        let (target, done) = (DispatchQueue(label: "target"), DispatchGroup())
        let queue = DispatchQueue(label: "q", target: target)
        queue.sync {
          queue.async(group: done) { log.add("q") }
          target.async(group: done) { log.add("t") }
        }
        done.wait()
      },
      .init("and so does a sync that waits for it", "ts") { log in
        let target = DispatchQueue(label: "target")
        let queue = DispatchQueue(label: "q", target: target)
        queue.async {
          usleep(10_000)
          target.async { log.add("t") }
        }
        queue.sync { log.add("s") }
        target.sync {}
      },
      .init("a lone iteration is the caller's", "done") { log in
        let (queue, lock) = (DispatchQueue(label: "q"), NSRecursiveLock())
        queue.sync {
          lock.withLock {
            DispatchQueue.concurrentPerform(iterations: 1) { _ in
              dispatchPrecondition(condition: .onQueue(queue))
              lock.withLock { log.add("done") }
            }
          }
        }
      },
      .init("any iteration may be the caller's", "0 | 1 | 2") { log in
        let (lock, callers) = (NSRecursiveLock(), Log<Int>())
        lock.withLock {
          DispatchQueue.concurrentPerform(iterations: 2) { index in
            guard lock.try() else { return }
            callers.add(index)
            lock.unlock()
          }
        }
        log.add("\(callers.entries.count)")
      },
    ]
  }
#endif
