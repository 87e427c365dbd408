#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing
  import XCTest

  /// Answers each request from a task of its own.
  private final class Server: Sendable {
    static let madeInARun = Server()
    static let madeOutside = Server()

    let served = Log<Int>()
    private let inbox: AsyncStream<(Int, CheckedContinuation<Void, Never>?)>.Continuation

    init() {
      let (requests, inbox) = AsyncStream<(Int, CheckedContinuation<Void, Never>?)>.makeStream()
      self.inbox = inbox
      Task { [served] in
        for await (number, caller) in requests {
          served.add(number)
          caller?.resume()
        }
      }
    }

    deinit { inbox.finish() }

    func send(_ number: Int) { inbox.yield((number, nil)) }
    func ask(_ number: Int) async { await withCheckedContinuation { inbox.yield((number, $0)) } }
  }

  /// Ticks in every way that there is, from a static's initializer, three times each.
  private enum Tickers {
    static let log: Log<String> = {
      let log = Log<String>()
      Task {
        for _ in 0..<3 {
          try await Task.sleep(for: .milliseconds(20))
          log.add("task")
        }
      }
      for index in 1...3 {
        DispatchQueue.global().asyncAfter(deadline: .now() + 0.02 * Double(index)) {
          log.add("block")
        }
      }
      let source = Box(DispatchSource.makeTimerSource())
      source.value.setEventHandler {
        log.add("source")
        if log.entries.count(where: { $0 == "source" }) == 3 { source.value.cancel() }
      }
      source.value.schedule(deadline: .now() + 0.02, repeating: 0.02)
      source.value.activate()
      return log
    }()
  }

  private enum MainTimer {
    static let ticks: Log<Int> = {
      let ticks = Log<Int>()
      let timer = Timer(fire: Date() + 0.02, interval: 0.02, repeats: true) {
        ticks.add(1)
        if ticks.entries.count == 2 { $0.invalidate() }
      }
      RunLoop.main.add(timer, forMode: .default)
      return ticks
    }()
  }

  private final class WorkerThread: @unchecked Sendable {
    static let shared = WorkerThread()

    private let condition = NSCondition()
    private var jobs: [() -> Void] = []

    private init() {
      Thread.detachNewThread { [self] in
        while true {
          condition.withLock {
            while jobs.isEmpty { condition.wait() }
            return jobs.removeFirst()
          }()
        }
      }
    }

    func run(_ job: @escaping @Sendable () -> Void) {
      condition.withLock {
        jobs.append(job)
        condition.signal()
      }
    }
  }

  /// The same, with a semaphore.
  private final class Relay: Sendable {
    static let shared = Relay()

    private let (jobs, hasJob) = (Log<@Sendable () -> Void>(), DispatchSemaphore(value: 0))

    private init() {
      Thread.detachNewThread { [self] in
        for index in 0... {
          hasJob.wait()
          jobs.entries[index]()
        }
      }
    }

    func run(_ job: @escaping @Sendable () -> Void) {
      jobs.add(job)
      hasJob.signal()
    }
  }

  private enum Jobs {
    static let inbox = {
      let (jobs, inbox) = AsyncStream<@Sendable () -> Void>.makeStream()
      Task { for await job in jobs { job() } }
      return inbox
    }()
  }

  /// Work that is older than a run, or outlives it.
  @Suite struct OutsiderTests {
    @Test(arguments: [false, true])
    func aStaticsTaskServesRunsAndOrdinaryCode(isMadeInARun: Bool) async {
      let server: @Sendable () -> Server = { isMadeInARun ? .madeInARun : .madeOutside }
      if !isMadeInARun { _ = server() }
      for round in 0..<20 {
        await explore(runs: 10) { sim in
          let count = server().served.entries.count
          await server().ask(round)
          server().send(round)
          await sim.settle()
          #expect(server().served.entries.count == count + 2)
        }
        await server().ask(-1)
        #expect(server().served.entries.last == -1)
      }
    }

    @Test func aStaticsTimersGoOnForRealAfterItsRun() async {
      await simulate { sim in
        _ = Tickers.log
        await sim.advance(by: .milliseconds(30))
        #expect(Tickers.log.entries.sorted() == ["block", "source", "task"])
      }
      await eventually(within: .seconds(60), equals: 9) { Tickers.log.entries.count }
    }

    @Test func aStaticsThreadServesRunsAndOrdinaryCode() async {
      for _ in 0..<10 {
        await explore(runs: 5) { sim in
          await withCheckedContinuation { done in WorkerThread.shared.run { done.resume() } }
          let log = Log<Int>()
          WorkerThread.shared.run { log.add(1) }
          await sim.settle()
          #expect(log.entries == [1])
        }
        await withCheckedContinuation { done in WorkerThread.shared.run { done.resume() } }
      }
    }

    @Test func anEarlyFixtureAlwaysGetsTheSameVerdict() async throws {
      let child = try await ChildProcess.swiftTesting("earlyFixtures")
      #expect(child.status == 0, "\(child.output)")
    }

    @Test func aStaticsTaskNeedsNoThreadOfThePool() async throws {
      let child = try await ChildProcess.swiftTesting("staticTaskBesideABlockedPool")
      #expect(child.lines(containing: "BlockedPool() passed").count == 1, "\(child.output)")
    }

    @Test func aFixtureInsideTheBodyPasses() async {
      await explore(runs: 20) { _ in await Server().ask(1) }
    }

    @Test(.enabled(if: isDebugBuild), arguments: [false, true])
    func aStaticsThreadThatCannotBeFollowedIsNamed(spins: Bool)
      async throws
    {
      let child = try await ChildProcess.swiftTesting(
        "besideAStaticThread", environment: spins ? ["SPINS": "1"] : [:])
      let text = child.output.replacing(/\s+/, with: " ")
      #expect(text.contains("start` started was still busy") == spins, "\(text)")
      #expect(text.contains("may be waiting for a real task or thread that `"))
      #expect(text.contains("`.ownProcess`") && !text.contains("Deadlock"))
    }

    @Test func aJobThatTwoThreadsOfAStaticHandOnIsWaitedFor() async {
      await explore(runs: 300) { _ in
        await withCheckedContinuation { done in
          WorkerThread.shared.run { Relay.shared.run { done.resume() } }
        }
      }
    }

    @Test func aFailedCheckInAStaticsTaskFailsTheRunThatItServes() async {
      await simulate { _ in Jobs.inbox.yield {} }
      let outcome = await Explorer(.fifo).run { sim in
        Jobs.inbox.yield { #expect(1 + 1 == 3) }
        await sim.settle()
      }
      #expect(outcome.failure?.kind == .assertion)
    }

    @Test func aStaticsTaskServesEachRunBesideRealWork() async throws {
      let child = try await ChildProcess.swiftTesting("BorrowingBesideRealWork")
      #expect(
        child.lines(containing: "BorrowingBesideRealWork passed").count == 1, "\(child.output)")
    }

    @Test func aStaticOfAnotherTestMayBeSlow() async throws {
      let child = try await ChildProcess.swiftTesting("awaitsASlowStatic")
      #expect(child.status == 0, "\(child.output)")
    }

    @Test(.enabled(if: !isSanitizerOn)) func runsInRealWorkDoNotEachKeepAThread() async throws {
      let child = try await ChildProcess.swiftTesting("manyRunsInRealWork")
      #expect(child.status == 0, "\(child.output)")
    }

    /// The thread sanitizer delivers signals in its own way.
    @Test(.enabled(if: !isThreadSanitizerOn))
    func aBurstOfPreemptionsNeverEntersTheAllocator() async throws {
      let child = try await ChildProcess.swiftTesting("isPreemptedInBursts")
      #expect(child.lines(containing: "isPreemptedInBursts() passed").count == 1, "\(child.output)")
    }

    /// That sanitizer holds a signal back, and so often delivers it just as a lock has been taken.
    @Test(.enabled(if: isThreadSanitizerOn)) func aDroppedStepKeepsNoLibrarysLock() async throws {
      let child = try await ChildProcess.swiftTesting("isDroppedAsItTakesALibrarysLock")
      #expect(child.lines(containing: "LibrarysLock() passed").count == 1, "\(child.output)")
    }

    @Test func aReplayThatWentDifferentlyShowsNoTrace() async {
      let runs = Log<Int>()
      let outcome = await Explorer().run { _ in
        runs.add(1)
        for _ in runs.entries { await Task.yield() }
        Issue.record("always")
      }
      #expect(outcome.failure?.text.contains("A replay took other steps") == true)
      #expect(outcome.failure?.text.contains("`.explored`") == true)
      #expect(outcome.failure?.text.contains("time who") == false)
    }
  }

  final class StaticTimerTests: XCTestCase {
    func testAStaticsTimerGoesOnOnTheRealMainLoop() {
      simulate { sim in
        _ = MainTimer.ticks
        sim.advance(by: .milliseconds(30))
        XCTAssertEqual(MainTimer.ticks.entries.count, 1)
      }
      eventually(within: .seconds(60), equals: 2) { MainTimer.ticks.entries.count }
    }
  }
#endif
