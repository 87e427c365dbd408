#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing
  import XCTest

  /// What goes wrong with threads, run loops and signals, each beside its correct twin.
  @Suite struct ThreadFailureTests {
    @Test(arguments: [false, true]) func aRaceBetweenThreadsIsFound(isLocked: Bool) async {
      let outcome = await Explorer(runs: 200).run { _ in
        let (count, lock) = (Box(0), NSLock())
        let add: @Sendable () -> Int = {
          if isLocked { lock.withLock { count.value += 1 } } else { count.value += 1 }
          return 0
        }
        for thread in [startPthread(add), startPthread(add)] { _ = join(thread) }
      }
      #if DEBUG
        #expect(outcome.failure?.kind == (isLocked ? nil : .dataRace))
        #expect(isLocked || outcome.failure?.text.contains("thread 2") == true)
      #endif
    }

    @Test(arguments: [false, true]) func aJoinUnderTheThreadsLockIsADeadlock(isFixed: Bool) async {
      let failure = await failure { _ in
        let lock = NSLock()
        let thread = lock.withLock {
          let thread = startPthread { lock.withLock { 0 } }
          if !isFixed { _ = join(thread) }
          return thread
        }
        _ = join(thread)
      }
      #expect(failure?.kind == (isFixed ? nil : .deadlock))
      #expect(isFixed || failure?.text.contains("waits for thread 1 to end") == true)
    }

    @Test(arguments: [Simulation.Leftovers.fail, .cancel])
    func aThreadThatIsLeftNeverGoesOn(leftovers: Simulation.Leftovers) async throws {
      let (log, gate) = (Log<String>(), DispatchSemaphore(value: 0))
      let failure = await failure(leftovers: leftovers) { _ in
        Thread.detachNewThread {
          gate.wait()
          log.add("went on")
        }
      }
      #expect(failure?.kind == (leftovers == .fail ? .leak : nil))
      #expect(failure?.text.contains("thread 1 waits for a semaphore") != false)
      gate.signal()
      #expect(gate.wait(timeout: .now()) == .success)
      #expect(log.entries.isEmpty)
    }

    @Test(arguments: [false, true]) func aTimerNeedsALoopThatRuns(isOnMain: Bool) async {
      let outcome = await Explorer(runs: 20).run { sim in
        await withCheckedContinuation { done in
          (isOnMain ? DispatchQueue.main : DispatchQueue(label: "worker")).async {
            _ = Timer.scheduledTimer(withTimeInterval: 60, repeats: false) { _ in done.resume() }
          }
        }
        #expect(sim.elapsed == .seconds(60))
      }
      #expect(outcome.failure?.kind == (isOnMain ? nil : .deadlock))
      #expect(outcome.failure?.text.contains("a Timer never fired") != false)
      #expect(outcome.failure?.text.contains("Add it to `RunLoop.main`") != false)
    }

    @MainActor @Test(arguments: [false, true]) func aRepeatingTimerIsALeftover(isStopped: Bool)
      async
    {
      let failure = await failure { sim in
        let ticks = Log<Duration>()
        let timer = Timer(fire: Date() + 0.1, interval: 0.1, repeats: true) { _ in
          ticks.add(sim.elapsed)
        }
        RunLoop.main.add(timer, forMode: .default)
        await sim.advance(by: .seconds(1))
        #expect(ticks.entries == (1...10).map { .milliseconds($0 * 100) })
        if isStopped { timer.invalidate() }
      }
      #expect(failure?.kind == (isStopped ? nil : .leak))
      #expect(failure?.text.contains("a Timer is due at 1.1s") != false)
    }

    @MainActor @Test func theMainLoopPostsNotificationsByItself() async {
      await explore(runs: 5) { sim in
        let (log, name) = (Log<Int>(), Notification.Name(UUID().uuidString))
        let token = NotificationCenter.default.addObserver(forName: name, object: nil, queue: nil) {
          _ in log.add(1)
        }
        for _ in 0..<2 {
          NotificationQueue.default.enqueue(Notification(name: name), postingStyle: .whenIdle)
        }
        #expect(log.entries.isEmpty)
        await sim.settle()
        #expect(log.entries == [1])
        NotificationCenter.default.removeObserver(token)
      }
    }

    @Test(arguments: [false, true]) func aWriteAfterAFulfilmentIsFound(isFixed: Bool) async {
      let outcome = await Explorer(runs: 200).run { _ in
        // The log's own `Mutex` is no scheduling point in an optimized build.
        let (done, log, lock) = (XCTestExpectation(), Log<Int>(), NSLock())
        DispatchQueue.global().async {
          if !isFixed { done.fulfill() }
          lock.withLock { log.add(1) }
          if isFixed { done.fulfill() }
        }
        _ = await XCTWaiter.fulfillment(of: [done], timeout: 1)
        #expect(lock.withLock { log.entries } == [1])
      }
      #expect(outcome.failure?.kind == (isFixed ? nil : .assertion))
    }

    @Test func aThreadThatHasYetToStartHoldsNoLock() async {
      await explore(runs: 200) { _ in
        var thread = pthread_t()
        pthread_create(&thread, nil, { _ in nil }, nil)
        print(terminator: "")
        #expect(pthread_join(thread, nil) == 0)
      }
    }

    @Test func aSearchWithManyWaitsKeepsNoFiles() async throws {
      let child = try await ChildProcess.swiftTesting("manyWaits")
      #expect(child.status == 0, "\(child.output)")
    }

    @Test func aSignalIsHeardByTheRunsActiveSourcesAlone() async {
      await explore(runs: 20) { sim in
        let log = Log<String>()
        let sources = [SIGUSR1, SIGUSR2, SIGUSR1].enumerated().map { index, signal in
          let source = DispatchSource.makeSignalSource(signal: signal)
          source.setEventHandler { log.add("\(index)") }
          return source
        }
        for source in sources.prefix(2) { source.activate() }
        await sim.advance(by: .seconds(60))
        #expect(log.entries.isEmpty)
        kill(getpid(), SIGUSR1)
        await sim.settle()
        sources[2].activate()
        raise(SIGUSR2)
        await sim.settle()
        #expect(log.text == "01")
        for source in sources { source.cancel() }
      }
    }

    @Test func theFirstProcessIsRefusedByNameAndLaterOnesStillRun() async throws {
      let child = try await ChildProcess.swiftTesting("startsAProcess")
      #expect(child.lines(containing: "A child process was not started: /bin/true").count == 1)
      #expect(child.lines(containing: "recorded an issue").count == 1, "\(child.output)")
    }

    @Test func aReplacedEnqueueHookIsRefusedByName() async throws {
      let child = try await ChildProcess.swiftTesting("replacesTheEnqueueHook")
      #expect(child.lines(containing: "Deadlock at").count == 1)
      #expect(child.lines(containing: "recorded an issue").count == 1, "\(child.output)")
    }
  }
#endif
