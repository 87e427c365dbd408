#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Correct code that blocks in unusual places gets no false alarm.
  @Suite struct BlockingCodeTests {
    @Test func aCancellationHandlerMayBlockWhileItsTaskFinishes() async {
      let outcome = await explore(runs: 300) { sim in
        let queue = DispatchQueue(label: "state")
        let task = Task {
          await withTaskGroup { group in
            group.addTask {
              await withTaskCancellationHandler {
                try? await Task.sleep(for: .seconds(5))
              } onCancel: {
                queue.sync {}
              }
            }
            group.addTask { try? await Task.sleep(for: .seconds(1)) }
            await group.next()
            group.cancelAll()
          }
        }
        sim.cancelAnywhere(task)
        await task.value
      }
      #expect(outcome.runs == 300)
    }

    @Test func twoTasksMayPrintAValueWhoseDescriptionBlocks() async {
      await simulate { sim in
        for _ in 0..<2 { Task { print(Blocking(sleepASecond), terminator: "") } }
        await sim.advance(by: .seconds(2))
      }
    }

    @Test func aRunThatDeadlocksWhilePrintingLeavesStandardOutputFree() async {
      let failure = await failure { _ in print(Blocking(waitForEver), terminator: "") }
      #expect(failure?.kind == .deadlock)
      print("", terminator: "")
    }

    @Test func twoTasksMayWantAStaticWhoseInitializerBlocks() async {
      enum Slow {
        static let text = Blocking(sleepASecond).description
      }
      await simulate { sim in
        async let first = Slow.text
        async let second = Slow.text
        #expect(await first == second)
        #expect(sim.elapsed == .seconds(1))
      }
    }

    @Test func aStaticThatARunDeadlockedInIsInitializedAgain() async {
      enum Stuck {
        static let attempts = Log<Int>()
        static let count: Int = {
          attempts.add(1)
          if attempts.entries.count == 1 { waitForEver() }
          return attempts.entries.count
        }()
      }
      #expect(await failure { _ in _ = Stuck.count }?.kind == .deadlock)
      #expect(Stuck.count == 2)
    }

    @Test(arguments: [0.5, 5]) func aLockTimesOutInVirtualTime(timeout: Double) async {
      await simulate { sim in
        let lock = NSLock()
        DispatchQueue.global().async { lock.withLock(sleepASecond) }
        await sim.settle()
        DispatchQueue.global().async {
          let isLocked = lock.lock(before: Date() + timeout)
          if isLocked { lock.unlock() }
          #expect(isLocked == (timeout > 1))
          #expect(sim.elapsed == .seconds(min(timeout, 1)))
        }
        await sim.advance(by: .seconds(9))
      }
    }

    @Test(arguments: [true, false]) func anObserverOnMainHearsAPost(isFromMain: Bool) async {
      await explore(runs: 20) { sim in
        let (center, name, log) = (NotificationCenter(), Notification.Name("saved"), Log<Bool>())
        let observer = center.addObserver(forName: name, object: nil, queue: .main) { _ in
          log.add(Thread.isMainThread)
        }
        (isFromMain ? DispatchQueue.main : .global()).async { center.post(name: name, object: nil) }
        await sim.settle()
        center.removeObserver(observer)
        #expect(log.entries == [true])
      }
    }

    @Test func aLoopThatSleepsUntilADateEnds() async {
      await simulate { sim in
        for tenths in 1...20 {
          let expiry = Date() + 0.1 * Double(tenths)
          while Date() < expiry { try await Task.sleep(for: .seconds(expiry.timeIntervalSinceNow)) }
        }
        #expect(abs(sim.elapsed / .seconds(1) - 21) < 1e-6)
      }
    }

    @Test func aThreadThatSleepsUntilADateWakes() async {
      func sleepInLoops(_ sim: Simulation) {
        for tenths in 1...20 {
          let expiry = Date() + 0.1 * Double(tenths)
          while Date() < expiry { Thread.sleep(forTimeInterval: expiry.timeIntervalSinceNow) }
        }
        #expect(abs(sim.elapsed / .seconds(1) - 21) < 1e-6)
      }
      await simulate(sleepInLoops)
    }

    @Test(arguments: [0, 999]) func aShortSleepTakesExactlyItsTime(nanoseconds: Int) async {
      await simulate { _ in
        let start = DispatchTime.now().uptimeNanoseconds
        nanosleep([timespec(tv_sec: 0, tv_nsec: nanoseconds)], nil)
        let readings = (0..<2).map { _ in Int(DispatchTime.now().uptimeNanoseconds - start) }
        #expect(readings == [nanoseconds, nanoseconds])
      }
    }

    @Test(arguments: [false, true])
    func aStepThatTheWatchdogGaveUpOnGivesBackWhatItTookOnce(goesOn: Bool) async {
      let (queue, semaphore) = (DispatchQueue(label: "shared"), DispatchSemaphore(value: 1))
      // A loop that takes a lock would be dropped there, once it is seen to spin.
      let (mayGoOn, hasGoneOn) = (Flag(), Log<Bool>())
      func getStuck(_ sim: Simulation) {
        semaphore.wait()
        queue.suspend()
        mayGoOn.spinUntilSet()
        queue.resume()
        semaphore.signal()
        hasGoneOn.add(true)
      }
      let failure = await failure(limits: .init(watchdog: .milliseconds(500)), of: getStuck)
      #expect(failure?.kind == .blocked)
      defer { mayGoOn.set() }
      if goesOn {
        mayGoOn.set()
        await eventually(within: generous) { !hasGoneOn.entries.isEmpty }
      }
      await simulate { _ in
        queue.async {
          #expect((0..<2).map { _ in semaphore.wait(timeout: .now()) } == [.success, .timedOut])
          semaphore.signal()
        }
      }
    }

    @Test func outsideWorkComesAfterTheBlocksThatWereQueuedBeforeIt() async {
      await explore(runs: 50) { sim in
        let (queue, log) = (DispatchQueue(label: "db"), Log<String>())
        for _ in 0..<200 { queue.async { log.add("") } }
        let count = try await sim.outside { queue.sync { log.entries.count } }
        #expect(count == 200)
      }
    }

    @Test func aFrozenRunGivesBackWhatItTookFromSharedObjects() async {
      let (queue, semaphore) = (DispatchQueue(label: "shared"), DispatchSemaphore(value: 1))
      let balanced = DispatchSemaphore(value: 0)
      let failure = await failure { _ in
        DispatchQueue.global().async {
          balanced.signal()
          balanced.wait()
          semaphore.wait()
          queue.suspend()
          sleepASecond()
          queue.resume()
          semaphore.signal()
        }
      }
      #expect(failure?.kind == .leak)
      await simulate { _ in
        queue.async {
          #expect(balanced.wait(timeout: .now()) == .timedOut)
          semaphore.wait()
          semaphore.signal()
        }
      }
    }
  }

  private struct Blocking: CustomStringConvertible {
    let block: () -> Void

    init(_ block: @escaping () -> Void) { self.block = block }

    var description: String {
      block()
      return ""
    }
  }

  private func sleepASecond() { Thread.sleep(forTimeInterval: 1) }
  private func waitForEver() { DispatchSemaphore(value: 0).wait() }
#endif
