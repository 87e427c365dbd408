#if INTERPOSED
  import CInterpose
  import Foundation
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing
  import XCTest

  // These change the whole process, or need it to themselves.

  @Test func startsAProcess() async throws {
    await simulate { _ in _ = try Process.run(URL(filePath: "/bin/true"), arguments: []) }
    let real = try Process.run(URL(filePath: "/bin/true"), arguments: [])
    real.waitUntilExit()
    #expect(real.terminationStatus == 0)
  }

  @Test func replacesTheEnqueueHook() async {
    typealias Original = @convention(thin) (UnownedJob) -> Void
    typealias Hook = @convention(thin) (UnownedJob, Original) -> Void
    func hook() -> UnsafeMutablePointer<Hook?> {
      dlsym(dlopen(nil, RTLD_NOW), "swift_task_enqueueGlobal_hook").assumingMemoryBound(
        to: Hook?.self)
    }
    await explore { _ in
      hook().pointee = { job, _ in MainActor.shared.enqueue(job) }
      await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
    }
    let isPutBack = hook().pointee == nil
    #expect(isPutBack)
  }

  @Test func manyWaits() async throws {
    func search(runs: Int) async throws -> Int {
      await explore(runs: runs) { _ in
        let done = XCTestExpectation()
        Task { done.fulfill() }
        _ = await XCTWaiter.fulfillment(of: [done], timeout: 1)
      }
      return try FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd").count
    }
    let (few, many) = (try await search(runs: 10), try await search(runs: 500))
    #expect(many < few + 100)
  }

  /// On a busy machine, the watchdog's signals reach their thread several at a time.
  @Test func isPreemptedInBursts() async {
    final class Target: Sendable { let thread = Atomic<Int32>(0) }
    let target = Target()
    Thread.detachNewThread {
      while case let thread = target.thread.load(ordering: .relaxed), thread >= 0 {
        for _ in 0..<4 where thread > 0 { stillwater_preempt_thread(thread, false) }
        usleep(500)
      }
    }
    await simulate(limits: .init(watchdog: generous)) { _ in
      target.thread.store(stillwater_thread_id(), ordering: .relaxed)
      for size in 0..<4_000_000 { free(calloc(1, 2_048 + size % 4_096)) }
      target.thread.store(-1, ordering: .relaxed)
    }
  }

  /// Swift Testing takes a lock of its own at each `throw`.
  @Test func isDroppedAsItTakesALibrarysLock() async {
    let fail = { throw CancellationError() }
    for _ in 0..<20 {
      let stuck = await failure(limits: .init(watchdog: .milliseconds(50))) { _ in
        while true { try? fail() }
      }
      #expect(stuck?.kind == .blocked)
    }
    #expect(await failure { _ in try fail() }?.kind == .threw)
  }

  /// With `SPINS` set, the static's thread never waits.
  @Test func besideAStaticThread() async {
    enum Singleton {
      static let start: Void = Thread.detachNewThread {
        let spins = ProcessInfo.processInfo.environment["SPINS"] != nil
        while true { if !spins { sleep(60) } }
      }
    }
    await simulate { _ in Singleton.start }
    await simulate { _ in await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in } }
  }

  @Test func awaitsASlowStatic() async {
    enum Slow {
      static let hasBegun = DispatchSemaphore(value: 0)
      static let value = {
        hasBegun.signal()
        return usleep(1_500_000)
      }()
    }
    Thread.detachNewThread { _ = Slow.value }
    let awaitStart = { Slow.hasBegun.wait() }
    awaitStart()
    await simulate(limits: .init(watchdog: .seconds(1))) { _ in #expect(Slow.value == 0) }
  }

  /// The real work of each run ends only when that of every run has begun. With `false` it ends at once, and the run waits for its turn.
  @Test(arguments: [false, true]) func manyRunsInRealWork(meet: Bool) async {
    let begun = Log<Int>()
    await withTaskGroup { group in
      for _ in 0..<(meet ? 60 : 300) {
        group.addTask {
          await simulate(limits: .init(watchdog: .seconds(60))) { sim in
            try await sim.outside {
              begun.add(
                try FileManager.default.contentsOfDirectory(atPath: "/proc/self/task").count)
              while meet && begun.entries.count < 60 {
                try await Task.sleep(for: .milliseconds(20))
              }
            }
          }
        }
      }
    }
    #expect(begun.entries.allSatisfy { $0 < 250 })
  }

  @Test func staticTaskBesideABlockedPool() {
    enum Server {
      static let inbox = {
        let (callers, inbox) = AsyncStream<DispatchSemaphore>.makeStream()
        Task { for await caller in callers { caller.signal() } }
        return inbox
      }()
    }
    let (gate, blockerCount) = (
      DispatchSemaphore(value: 0), 4 * ProcessInfo.processInfo.activeProcessorCount
    )
    let block: @Sendable () -> Void = { gate.wait() }
    for _ in 0..<blockerCount { Task { block() } }
    defer { for _ in 0..<blockerCount { gate.signal() } }
    let inbox = Server.inbox
    simulate { _ in
      let reply = DispatchSemaphore(value: 0)
      inbox.yield(reply)
      #expect(reply.wait(timeout: .now() + 1) == .success)
    }
  }

  @Test(arguments: [false, true]) func earlyFixtures(isAwaited: Bool) async {
    for _ in 0..<100 {
      let (jobs, inbox) = AsyncStream<CheckedContinuation<Void, Never>?>.makeStream()
      Task { for await job in jobs { job?.resume() } }
      let failure = await failure { sim in
        if isAwaited { await withCheckedContinuation { inbox.yield($0) } } else { inbox.yield(nil) }
        await sim.settle()
      }
      inbox.finish()
      #expect(failure?.kind == .escaped)
      #expect(failure?.text.contains("as by a fixture") == true)
      #expect(failure?.text.contains("`.simulated`") == true)
    }
  }
#endif
