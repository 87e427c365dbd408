#if INTERPOSED
  import BugCorpus
  import Foundation
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing

  @globalActor private actor Vault {
    static let shared = Vault()
    func run(_ work: @Sendable () -> Void) { work() }
  }

  @Suite struct TrapTests {
    @Test(arguments: TrapProgram.all) func isFoundReducedAndReplayed(_ program: TrapProgram)
      async throws
    {
      let body: @Sendable (Simulation) async -> Void = { sim in
        async let bystander: Void = { for _ in 0..<5 { await Task.yield() } }()
        await program.run(sim.choose(from: [false, true]))
        await bystander
      }
      let failure = try #require(await Explorer().run(body).failure)
      #expect(failure.kind == .trapped)
      #expect(failure.text.contains("replayed to confirm"))
      #expect(!failure.token.contains("_"))
      #if DEBUG
        #expect(failure.text.contains(program.message))
        #expect(failure.text.contains("TrapProgram.swift:") || !hasToolchainSymbols)
      #endif
      #expect(await Explorer(.replay(failure.token)).run(body).failure?.kind == .trapped)
      await explore(runs: 5) { _ in await program.run(false) }
    }

    @Test func eachFailsItsOwnTestUnderSwiftTesting() async throws {
      let child = try await ChildProcess.swiftTesting("TrapFailures")
      #expect(child.lines(containing: "broken(_:) recorded").count == TrapProgram.all.count)
      #expect(child.lines(containing: "twin(_:) with 13 test cases passed").count == 1)
      #if DEBUG
        #expect(child.lines(containing: "not ready").count == 1)
        #expect(child.output.contains("at TrapProgram.swift:\(TrapProgram.all[0].line):"))
      #endif
    }

    @Test func eachFailsItsOwnTestUnderXCTest() async throws {
      let child = try await ChildProcess.xctest(
        "FailingSuite.TrapXCTests", environment: ["STILLWATER_RUNS": "50"])
      for index in TrapProgram.all.indices {
        #expect(child.lines(containing: "testBroken\(index) : failed - Trapped").count == 1)
        #expect(child.lines(containing: "testTwin\(index)' passed").count == 1)
      }
      #expect(child.lines(containing: "error: ").count { $0.contains("XCTests") } == 13)
    }

    @Test func aCheckThatFailedBeforeIsInTheReport() async {
      let failure = await failure { sim in
        let items = sim.choose(from: [[Int]()])
        #expect(items.count == 1)
        _ = sim.choose(from: [items[0]])
      }
      #expect(failure?.kind == .trapped)
      #expect(failure?.text.contains("items.count") == true)
    }

    @Test func whatTheStepHeldIsReleased() async {
      let (queue, lock, mutex) = (DispatchQueue(label: "held"), NSLock(), Guarded())
      let holdingAll: @Sendable (Bool) async -> Void = { isBroken in
        await Vault.shared.run {
          queue.sync { lock.withLock { mutex.value.withLock { _ in precondition(!isBroken) } } }
        }
      }
      let holdingMain: @Sendable (Bool) async -> Void = { @MainActor in precondition(!$0) }
      for hold in isMutexSeen ? [holdingAll, holdingMain] : [holdingMain] {
        #expect(await failure { _ in await hold(true) }?.kind == .trapped)
        await simulate { _ in await hold(false) }
        await hold(false)
      }
    }

    @Test func aTrapInABlockAThreadOrATimerIsSurvived() async {
      let starts: [@Sendable (@escaping @Sendable () -> Void) -> Void] = [
        { DispatchQueue(label: "q").async(execute: $0) }, { Thread.detachNewThread($0) },
        { DispatchQueue.main.asyncAfter(deadline: .now() + 1, execute: $0) },
      ]
      for start in starts {
        let failure = await failure { sim in
          start { fatalError() }
          await sim.advance(by: .seconds(1))
        }
        #expect(failure?.kind == .trapped)
      }
    }

    @Test(.disabled(if: isThreadSanitizerOn)) func tenThousandLeaveTheProcessWorking() async throws
    {
      let child = try await ChildProcess.swiftTesting("manyTraps")
      #expect(child.status == 0, "\(child.output.suffix(2_000))")
      #expect(child.lines(containing: "manyTraps() passed").count == 1)
    }

    @Test func inAnExitTestATrapEndsTheProcess() async {
      let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
        _ = await Explorer().run { sim in precondition(sim.choose(from: [true, false])) }
      }
      let errors = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
      #expect(errors.contains("STILLWATER_REPLAY="))
    }

    @Test func inAnExitTestASearchIsSilent() async {
      await #expect(processExitsWith: .success) {
        let outcome = await Explorer().run { sim in #expect(sim.choose(from: [true, false])) }
        exit(outcome.failure?.kind == .assertion ? 0 : 1)
      }
    }
  }

  private final class Guarded: Sendable {
    let value = Mutex(0)
  }
#endif
