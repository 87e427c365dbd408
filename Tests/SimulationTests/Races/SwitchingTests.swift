#if INTERPOSED
  import Foundation
  import Stillwater
  import StillwaterSearch
  import Synchronization
  import TestSupport
  import Testing

  @Suite struct SwitchingTests {
    /// An atomic is no point, so only the point after the call can let the other side see it unset.
    @Test(arguments: [
      "task", "main task", "child", "block", "queue", "resume", "semaphore", "group", "cancel",
    ])
    func readyWorkMayRunBeforeItsCallerGoesOn(means: String) async {
      let body: @Sendable (Simulation, Log<String>) async -> Void = { sim, log in
        let flag = Flag()
        let look: @Sendable () -> Void = { log.add("\(flag.isSet)") }
        switch means {
        case "task": Task { look() }
        case "main task": Task { @MainActor in look() }
        case "child":
          async let child: Void = look()
          flag.set()
          await child
        case "block": DispatchQueue.global().async(execute: look)
        case "queue": sim.queue("queue").dispatch(look)
        case "resume":
          let (stream, output) = AsyncStream<Void>.makeStream()
          Task {
            for await _ in stream {}
            look()
          }
          await sim.settle()
          output.finish()
        case "semaphore":
          let semaphore = DispatchSemaphore(value: 0)
          DispatchQueue.global().async {
            semaphore.wait()
            look()
          }
          await sim.settle()
          semaphore.signal()
        case "group":
          let group = DispatchGroup()
          group.enter()
          group.notify(queue: .global(), execute: look)
          group.leave()
        default:
          let task = Task {
            try? await Task.sleep(for: .seconds(9))
            look()
          }
          await sim.settle()
          task.cancel()
        }
        flag.set()
      }
      #expect(await everyLog(of: body).logs == ["false", "true"])
      #expect(await everyLog(switching: .atSuspensions, of: body).logs == ["true"])
      #expect(await everyLog(Explorer(.fifo), of: body).logs == ["true"])
    }

    @Test(arguments: [false, true]) func aCancelCanComeBetweenTwoChecks(isSearchs: Bool) async {
      let (logs, _) = await everyLog { sim, log in
        let task = Task { log.add("\(Task.isCancelled) \((try? Task.checkCancellation()) == nil)") }
        if isSearchs { sim.cancelAnywhere(task) } else { task.cancel() }
      }
      #expect(logs == ["false false", "false true", "true true"])
    }

    @Test func aCancelReachesSectionsThatNoOtherAgentHasTouched() async {
      let (logs, _) = await everyLog { sim, log in
        let (lock, text) = (NSLock(), Cell(""))
        let task = Task {
          await withTaskCancellationHandler {
            for letter in ["a", "b"] { lock.withLock { text.value += letter } }
          } onCancel: {
            lock.withLock { text.value += "!" }
          }
        }
        sim.cancelAnywhere(task)
        await sim.settle()
        log.add(text.value)
      }
      #expect(logs.isSuperset(of: ["ab", "!ab", "a!b"]))
    }

    @Test(
      arguments: ["lock", "cancellation", "work item", "spy"]
        + (areVariablesSeen ? ["variable"] : []))
    func aLoopThatSpinsLetsOthersRun(on means: String) async {
      // Our own code is as the user builds it, and a spy has a `Mutex`.
      guard means != "spy" || isMutexSeen else { return }
      let body: @Sendable (Simulation) async -> Void = { _ in
        let (lock, isDone, spy) = (NSLock(), Cell(false), Spy<Int, Void>())
        struct Holder: @unchecked Sendable { let item = DispatchWorkItem {} }
        let holder = Holder()
        let spinner = Task {
          switch means {
          case "lock": while !lock.withLock({ isDone.value }) {}
          case "variable": while !isDone.value {}
          case "spy": while spy.calls.isEmpty {}
          case "work item": while !holder.item.isCancelled {}
          default: while !Task.isCancelled {}
          }
        }
        Task {
          lock.withLock { isDone.value = true }
          spy(1)
          holder.item.cancel()
          spinner.cancel()
        }
        await spinner.value
      }
      let plain = await failure(of: body)
      #expect(plain == nil)
      let searched = await Explorer(runs: 30).run(body).failure
      #expect(searched?.kind == (means == "variable" ? .dataRace : nil))
    }

    @Test func aLoopThatSpinsForATimerNeedsDriftAndSaysSo() async {
      let body: @Sendable (Simulation) async throws -> Void = { _ in
        let spinner = Task { while !Task.isCancelled {} }
        try await Task.sleep(for: .milliseconds(10))
        spinner.cancel()
        await spinner.value
      }
      #expect(await Explorer(runs: 20).run(drift: .seconds(1), body).failure == nil)
      let stuck = await Explorer().run(limits: .init(watchdog: .milliseconds(500)), body).failure
      #expect(stuck?.text.contains("never lets a timer fire") == true)
    }

    @Test func aLongLoopKeepsItsPlaceUnderSimulate() async {
      await simulate { sim in
        let (lock, count, seen) = (NSLock(), Cell(0), Cell(0))
        Task { for _ in 0..<50_000 { lock.withLock { count.value += 1 } } }
        Task { seen.value = lock.withLock { count.value } }
        await sim.settle()
        #expect(seen.value == 50_000)
      }
    }

    /// With a bound nothing is skipped, so that search is the oracle.
    @Test(.enabled(if: isPlainDebugBuild), arguments: 0..<UInt64(12))
    func skippingEqualOrdersLosesNoOutcome(seed: UInt64) async {
      var random = Generator(seed: seed)
      let scripts = (0..<2).map { _ in (0..<2).map { _ in random.next(below: 2) } }
      let body: @Sendable (Simulation, Log<String>) -> Void = { _, log in
        let slots = (0..<2).map { _ in (lock: NSLock(), text: Cell("")) }
        DispatchQueue.concurrentPerform(iterations: scripts.count) { agent in
          for index in scripts[agent] {
            slots[index].lock.withLock { slots[index].text.value += "\(agent)" }
          }
        }
        log.add(slots.map(\.text.value).joined(separator: " "))
      }
      let skipping = await everyLog(of: body)
      let whole = await everyLog(Explorer(.exhaustive(bound: 99), runs: 20_000), of: body)
      #expect(skipping.outcome.isExhaustive && whole.outcome.isExhaustive)
      #expect(skipping.logs == whole.logs)
      #expect(skipping.outcome.orderings == whole.outcome.orderings)
    }

    @Test(.enabled(if: isPlainDebugBuild)) func sectionsOfDifferentLocksAreNotRunInEveryOrder()
      async
    {
      let body: @Sendable (Simulation, Log<String>) -> Void = { _, _ in
        let locks = [NSLock(), NSLock()]
        DispatchQueue.concurrentPerform(iterations: 2) { agent in
          for index in [agent, agent, agent, agent, 1 - agent] { locks[index].withLock {} }
        }
      }
      let skipping = await everyLog(of: body).outcome
      let whole = await everyLog(
        Explorer(.exhaustive(bound: 99), runs: 2 * skipping.runs), of: body
      ).outcome
      #expect(skipping.isExhaustive && !whole.isExhaustive)
    }

    @Test(.enabled(if: isPlainDebugBuild)) func aCompleteSearchNamesItsGranularity() async {
      let text = await Explorer(.exhaustive()).run { _ in _ = Int.random(in: 0...9) }.description
      #expect(text.contains("weak references and shared variables, but not at atomics"))
      #expect(text.contains("Random values were not searched"))
      #expect(!text.contains("In this build a Mutex is not a point"))
    }

    @Test func oneRunIsNoProofIfANewTaskCouldHaveGoneFirst() async {
      #expect(await Explorer(.fifo).run { _ in }.isExhaustive)
      #expect(await !Explorer(.fifo).run { _ in await Task {}.value }.isExhaustive)
    }

    @Test(.enabled(if: areVariablesSeen), arguments: [(true, false), (false, true)])
    func aTokenSurvivesACacheThatIsWarmOrCold(wasWarm: Bool, isWarm: Bool) async throws {
      func body(isWarm: Bool) -> @Sendable (Simulation) throws -> Void {
        { _ in
          let (lock, count) = (NSLock(), Cell(0))
          let add: @Sendable () -> Void = {
            Self.fillCache(isWarm: isWarm)
            let seen = lock.withLock { count.value }
            Self.fillCache(isWarm: isWarm)
            lock.withLock { count.value = seen + 1 }
          }
          together(add, add)
          if count.value != 2 { throw Bug() }
        }
      }
      let found = try #require(await Explorer().run(body(isWarm: wasWarm)).failure)
      let token = found.token
      #expect(!token.contains("_"))
      let replayed = await Explorer(.replay(token)).run(body(isWarm: isWarm))
      #expect(replayed.failure?.kind == .threw && replayed.runs == 1, "\(found)")
    }

    private static let cache = (lock: NSLock(), entries: Cell(0))

    @inline(never) private static func fillCache(isWarm: Bool) {
      for _ in 0..<(isWarm ? 1 : 7) { cache.lock.withLock { cache.entries.value += 1 } }
    }
  }
#endif
