#if INTERPOSED
  @preconcurrency import Dispatch
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  @Suite struct DispatchFailureTests {
    @Test func namesTheClassicCycle() async throws {
      let found = await failure { @MainActor _ in
        let background = DispatchQueue(label: "background")
        background.sync {
          DispatchQueue.main.sync {}
        }
      }
      let failure = try #require(found)
      #expect(failure.kind == .deadlock)
      #expect(failure.text.contains(#"body holds main, "background", waits for main"#))
      expectLine(#line - 6, in: failure)
    }

    @Test(arguments: [true, false])
    func aDeadlockAdvisesEachWaiterThatIsNotBehindAQueue(isBodyBehindQueue: Bool) async {
      let failure = await failure { _ in
        let queue = DispatchQueue(label: "paused", attributes: .initiallyInactive)
        DispatchQueue.global().async { queue.sync {} }
        if isBodyBehindQueue { queue.sync {} }
        await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
      }
      #expect(failure?.kind == .deadlock)
      #expect(failure?.text.contains("never resumed") == !isBodyBehindQueue)
    }

    @Test func aDeadlockedStaticQueueCanBeUsedAgain() async {
      let queue = DispatchQueue(label: "q")
      for _ in 0..<3 {
        #expect(await failure { _ in queue.async { queue.sync {} } }?.kind == .deadlock)
      }
      #expect(queue.sync { 1 } == 1)
    }

    @Test func aDeadlockDoesNotStopTheMainOperationQueue() async {
      let outcome = await Explorer().run { _ in
        OperationQueue.main.addOperation { DispatchQueue.main.sync {} }
      }
      #expect(outcome.failure?.kind == .deadlock)
      await withCheckedContinuation { continuation in
        OperationQueue.main.addOperation { continuation.resume() }
      }
    }

    @Test func aCycleIsFoundWhileTimersAreStillTicking() async {
      let failure = await failure { _ in
        Task { while true { try await Task.sleep(for: .seconds(1)) } }
        let target = DispatchQueue(label: "target")
        target.sync { DispatchQueue(label: "inner", target: target).sync {} }
      }
      #expect(failure?.text.contains("Deadlock at 0s") == true)
    }

    @Test(arguments: Explorer.Strategy.everySearch)
    func aHandshakeIsNoDeadlock(_ strategy: Explorer.Strategy) async {
      let outcome = await Explorer(strategy, runs: 100).run { _ in
        let (first, second) = (DispatchSemaphore(value: 0), DispatchSemaphore(value: 0))
        DispatchQueue.global().async {
          first.wait()
          second.signal()
        }
        DispatchQueue.global().async {
          first.signal()
          second.wait()
        }
      }
      #expect(outcome.failure == nil)
    }

    @Test func blockingWaitsTakeVirtualTime() async {
      await simulate { sim in
        DispatchQueue.global().async {
          for _ in 0..<10 { Thread.sleep(forTimeInterval: 0.1) }
          Thread.sleep(until: Date() + 0.3)
          _ = DispatchSemaphore(value: 0).wait(timeout: .now() + 3_600)
          #expect(sim.elapsed == .milliseconds(3_601_300))
        }
        await sim.advance(by: .seconds(7_200))
      }
    }

    @Test func aStaticsInitializerIsNotInterrupted() async {
      enum Lazy {
        static let value = (0..<20).reduce(0) { sum, _ in DispatchQueue.global().sync { sum + 1 } }
      }
      await explore(.random, runs: 2) { _ in
        DispatchQueue.concurrentPerform(iterations: 2) { _ in #expect(Lazy.value == 20) }
      }
    }

    @Test func pollingWithSyncLetsOthersRun() async {
      await simulate { _ in
        let (queue, log) = (DispatchQueue(label: "q"), Log<Int>())
        DispatchQueue.global().async { log.add(1) }
        while queue.sync(execute: { log.entries.isEmpty }) {}
      }
    }

    @Test func theMainLaneIsTheMainThread() async {
      await simulate { _ in
        DispatchQueue.main.async { #expect(Thread.isMainThread && Thread.current.isMainThread) }
        DispatchQueue.global().async { #expect(!Thread.isMainThread) }
        OperationQueue.main.addOperation { #expect(OperationQueue.current === OperationQueue.main) }
      }
    }

    @Test func aFailedPreconditionFailsTheRunAndNotTheProcess() async throws {
      let failure = try #require(
        await failure { _ in
          DispatchQueue(label: "q").async { MainActor.assumeIsolated {} }
        })
      #expect(failure.kind == .assertion)
      #expect(failure.text.contains(#"must run on main ran on "q""#))
    }

    @Test func aLeakedTimerNamesThePlaceThatQueuedIt() async throws {
      let failure = try #require(
        await failure { _ in
          DispatchQueue.main.asyncAfter(deadline: .now() + 2) {}
        })
      #expect(failure.kind == .leak)
      #expect(failure.text.contains("block on main is due at 2s"))
      // Code inside a macro has only the line of the macro.
      expectLine(#line - 7, in: failure)
    }

    @Test func blocksThatNeverRanAreLeaks() async {
      let failure = await failure { _ in
        let (queue, group) = (DispatchQueue(label: "paused"), DispatchGroup())
        queue.suspend()
        queue.async {}
        group.enter()
        group.notify(queue: .main) {}
      }
      #expect(failure?.text.contains(#"block on "paused" never ran"#) == true)
      #expect(failure?.text.contains("block on main never ran") == true)
    }

    @Test(arguments: [true, false]) func anOperationThatNeverRanIsALeak(isQueued: Bool) async {
      let failure = await failure { _ in
        let (first, second, queue) = (BlockOperation {}, BlockOperation {}, OperationQueue())
        second.addDependency(first)
        queue.addOperation(second)
        if isQueued { queue.addOperation(first) }
      }
      #expect(failure?.text.contains("an operation never ran") == (isQueued ? nil : true))
    }

    @Test(arguments: [true, false]) func aTimerLeaksUnlessItIsCancelled(isCancelled: Bool) async {
      let item = DispatchWorkItem {}
      var timer: (any DispatchSourceTimer)?
      let failure = await failure { _ in
        DispatchQueue.main.asyncAfter(deadline: .now() + 1, execute: item)
        item.cancel()
        timer = DispatchSource.makeTimerSource()
        timer?.schedule(deadline: .now() + 1, repeating: 1)
        timer?.activate()
        if isCancelled { timer?.cancel() }
      }
      #expect(failure?.kind == (isCancelled ? nil : .leak))
    }

    @Test(arguments: [true, false]) func releasingASuspendedSourceFails(isResumed: Bool) async {
      let failure = await failure { _ in
        let timer = DispatchSource.makeTimerSource()
        if isResumed { timer.resume() }
      }
      #expect(failure?.kind == (isResumed ? nil : .assertion))
    }

    @Test(arguments: [true, false], [true, false])
    func releasingAnUnusedSuspendedQueueFails(isResumed: Bool, isConcurrent: Bool) async {
      let failure = await failure { _ in
        let queue = DispatchQueue(label: "unused", attributes: isConcurrent ? .concurrent : [])
        queue.suspend()
        if isResumed { queue.resume() }
      }
      #expect(failure?.kind == (isResumed ? nil : .assertion))
    }

    @Test(arguments: ["URLSessionClient.state", "org.swift.tool.state"])
    func aLabelLikeFoundationsHidesNoRace(_ label: String) async {
      let outcome = await Explorer().run { sim in
        let (queue, loads) = (DispatchQueue(label: label), Log<Int>())
        for _ in 0..<2 {
          DispatchQueue.global().async {
            if queue.sync(execute: { loads.entries.isEmpty }) { queue.sync { loads.add(1) } }
          }
        }
        await sim.settle()
        #expect(loads.entries.count == 1)
      }
      #expect(outcome.failure?.kind == .assertion)
    }

    @Test(arguments: [1_000, 1_100]) func thereIsALimitToBlockedSteps(count: Int) async {
      let failure = await failure { _ in
        let gate = DispatchSemaphore(value: 0)
        for _ in 0..<count { DispatchQueue.global().async { gate.wait() } }
        try await Task.sleep(for: .seconds(2))
        for _ in 0..<count { gate.signal() }
      }
      #expect(failure?.text.contains("more than 1024 steps") == (count > 1_024 ? true : nil))
    }

    @Test func blocksWaitForTheThreadsOfSleepers() async {
      await simulate { sim in
        let group = DispatchGroup()
        for _ in 0..<1_100 { DispatchQueue.global().async(group: group) { sleep(1) } }
        await withCheckedContinuation { done in group.notify(queue: .global()) { done.resume() } }
        #expect(sim.elapsed == .seconds(2))
      }
    }

    @Test(arguments: [4, 40]) func aSearchThatLeftOutSwitchesIsNotExhaustive(sleepers: Int) async {
      let outcome = await Explorer(.exhaustive()).run { sim in
        for index in 0..<sleepers {
          DispatchQueue.global().async { Thread.sleep(forTimeInterval: Double(index + 1)) }
          await sim.settle()
        }
        DispatchQueue.global().async {}
        DispatchQueue(label: "q").sync {}
        await sim.advance(by: .seconds(60))
      }
      #expect(outcome.failure == nil)
      #expect(outcome.hasRunAll == (sleepers == 4))
    }

    @Test(arguments: Uncontrolled.all)
    func whatStaysOutsideIsReported(_ program: Uncontrolled) async {
      let failure = await failure { _ in program.run() }
      #expect(failure?.kind == program.kind)
      #expect(failure?.text.contains(program.testDescription) == true)
    }

    /// An optimized build may have no line for a place.
    private func expectLine(_ line: Int, in failure: Simulation.Failure) {
      #if DEBUG
        #expect(failure.text.contains("DispatchFailureTests.swift:\(line)"))
      #endif
    }
  }

  struct Uncontrolled: Sendable, CustomTestStringConvertible {
    let testDescription: String
    var kind = Simulation.Failure.Kind.escaped
    let run: @Sendable () -> Void

    static let all: [Self] = [
      Self(testDescription: "I/O that cannot be simulated") {
        let source = DispatchSource.makeReadSource(fileDescriptor: STDIN_FILENO)
        source.cancel()
        source.activate()
      },
      Self(testDescription: "asked for I/O") {
        let file = open("/dev/null", O_RDONLY)
        DispatchIO.read(fromFileDescriptor: file, maxLength: 0, runningHandlerOn: .global()) {
          _, _ in
        }
      },
      Self(testDescription: "waits for a condition", kind: .blocked) {
        let condition = NSCondition()
        condition.withLock { condition.wait() }
      },
      Self(testDescription: "waits for lock 1", kind: .deadlock) {
        let (lock, semaphore) = (NSLock(), DispatchSemaphore(value: 0))
        DispatchQueue.global().async { lock.withLock { _ = semaphore.signal() } }
        lock.withLock { semaphore.wait() }
      },
    ]
  }
#endif
