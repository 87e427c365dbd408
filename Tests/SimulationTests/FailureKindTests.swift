import Foundation
import Stillwater
import StillwaterRuntime
import TestSupport
import Testing

/// Each kind of failure, on a broken program and on its correct twin.
@Suite struct FailureKindTests {
  @Test(arguments: [true, false]) func threw(isBroken: Bool) async {
    let failure = await failure { _ in if isBroken { throw Bug("oh no") } }
    expect(failure, if: isBroken, is: .threw, "FailureKindTests.swift:\(#line - 1)", "oh no")
  }

  @Test(arguments: [true, false]) func anUnsafeContinuationResumedTwice(isBroken: Bool) async {
    let failure = await failure { _ in
      await withUnsafeContinuation { continuation in
        Task {
          for _ in 0..<(isBroken ? 2 : 1) { continuation.resume() }
        }
      }
    }
    expect(failure, if: isBroken, is: .assertion, "resumed twice", "task 1 resumed it again")
  }

  #if INTERPOSED
    @Test(arguments: [true, false]) func aResumeAfterTheTaskHasEnded(isBroken: Bool) async {
      let failure = await failure { sim in
        let kept = Log<UnsafeContinuation<Void, Never>>()
        let waiter = Task { await withUnsafeContinuation(kept.add) }
        await sim.settle()
        kept.entries[0].resume()
        await waiter.value
        if isBroken { kept.entries[0].resume() }
        withExtendedLifetime(waiter) {}
      }
      expect(failure, if: isBroken, is: .assertion, "resumed twice", "after its task had ended")
    }

    @Test(arguments: [true, false]) func aResumeAtALaterAwait(isBroken: Bool) async {
      let failure = await failure { sim in
        let kept = Log<UnsafeContinuation<Void, Never>>()
        let waiter = Task {
          for _ in 0..<2 { await withUnsafeContinuation(kept.add) }
          try await Task.sleep(for: .seconds(1))
        }
        for index in isBroken ? [0, 1, 1] : [0, 1] {
          await sim.settle()
          kept.entries[index].resume()
        }
        try await waiter.value
      }
      expect(failure, if: isBroken, is: .assertion, "resumed twice", "task 1 was resumed already")
    }
  #endif

  @Test(arguments: [true, false]) func deadlock(isBroken: Bool) async {
    let failure = await failure { sim in
      let (stream, continuation) = AsyncStream<Int>.makeStream()
      let reader = Task(name: "reader") { for await _ in stream {} }
      try await sim.clock.sleep(for: .seconds(90))
      if !isBroken { continuation.finish() }
      await reader.value
    }
    expect(
      failure, if: isBroken, is: .deadlock, "Deadlock at 1m 30s", "is suspended", "sim.outside")
  }

  @Test(arguments: [true, false]) func leakedTask(isBroken: Bool) async {
    let failure = await failure { sim in
      Task { try await sim.clock.sleep(for: .seconds(5)) }
      if !isBroken { await sim.advance(by: .seconds(5)) }
    }
    expect(failure, if: isBroken, is: .leak, "task 1 sleeps until 5s", "leftovers: .cancel")
  }

  @Test(arguments: [true, false]) func leakedTimer(isBroken: Bool) async {
    let failure = await failure { sim in
      let work = sim.queue("db").dispatch(after: .milliseconds(250)) {}
      if !isBroken { work.cancel() }
    }
    expect(failure, if: isBroken, is: .leak, #"block on "db" is due at 250ms"#)
  }

  @Test func leftoversCanBeCancelled() async {
    let log = Log<String>()
    await simulate(leftovers: .cancel) { sim in
      sim.queue("db").dispatch(after: .seconds(1)) { log.add("timer") }
      Task {
        try? await sim.clock.sleep(for: .seconds(1))
        log.add("ended at \(sim.elapsed == .zero)")
      }
    }
    #expect(log.entries == ["ended at true"])
  }

  @Test(arguments: [true, false]) func aTaskThatIgnoresCancellation(isBroken: Bool) async {
    let failure = await failure(leftovers: isBroken ? .cancel : .abandon) { _ in
      Task { await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in } }
    }
    expect(failure, if: isBroken, is: .leak, "ignored their cancellation")
  }

  @Test(arguments: [true, false]) func spin(isBroken: Bool) async {
    let failure = await failure(limits: .init(steps: 500)) { _ in
      for _ in 0..<(isBroken ? .max : 100) { await Task.yield() }
    }
    expect(failure, if: isBroken, is: .stepLimit, "500 steps", "body is still running", "polls")
  }

  @Test(arguments: [true, false]) func endlessTicker(isBroken: Bool) async {
    let failure = await failure(limits: .init(steps: 500)) { sim in
      let ticker = Task { while true { try await sim.clock.sleep(for: .seconds(1)) } }
      if !isBroken { ticker.cancel() }
      _ = await ticker.result
    }
    expect(failure, if: isBroken, is: .stepLimit, "task 1 is still running", "ticker")
  }

  @Test(arguments: [true, false]) func wakeFromARealThread(isBroken: Bool) async {
    let (stream, continuation) = AsyncStream<Void>.makeStream()
    let (isAsked, hasWoken) = (Flag(), Flag())
    Thread.detachNewThread {
      isAsked.spinUntilSet()
      continuation.finish()
      hasWoken.set()
    }
    let letTheThreadWake: @Sendable () -> Void = {
      isAsked.set()
      hasWoken.spinUntilSet()
    }
    let failure = await failure(limits: .init(watchdog: .seconds(60))) { sim in
      let reader = Task { for await _ in stream {} }
      await sim.settle()
      if isBroken { letTheThreadWake() } else { try await sim.outside(letTheThreadWake) }
      await reader.value
    }
    expect(failure, if: isBroken, is: .escaped, "A real thread woke task 1", "sim.outside")
  }

  @Test(arguments: [true, false]) func blocked(isBroken: Bool) async {
    let release = Flag()
    defer { release.set() }
    if !isBroken { release.set() }
    let limits = Simulation.Limits(watchdog: isBroken ? .milliseconds(200) : .seconds(60))
    let failure = await failure(limits: limits) { _ in release.spinUntilSet() }
    expect(failure, if: isBroken, is: .blocked, "more than 200ms of real time")
    #if DEBUG
      // The sanitizer holds back the signal that asks a thread for its frames.
      if !isThreadSanitizerOn {
        expect(failure, if: isBroken, is: .blocked, "body is stuck closure in Flag.spinUntilSet()")
      }
    #endif
    await simulate { sim in await sim.settle() }
  }

  #if os(Linux)
    @Test func aBusyMachineBlocksOnlyAStepThatNeverEnds() async throws {
      let child = try await ChildProcess.swiftTesting("computesOnABusyMachine")
      #expect(child.lines(containing: "with 2 test cases passed").count == 1, "\(child.output)")
    }
  #endif

  @Test func theWatchdogDoesNotAddUpTheStepsOfSeveralRuns() async {
    let outcome = await Explorer(runs: 150).run(limits: .init(watchdog: .seconds(1))) { _ in
      withoutCapture { usleep(10_000) }
    }
    #expect(outcome.failure == nil)
  }

  @Test func aLoopMayPollForOutsideWork() async {
    let failure = await failure { sim in
      let isDone = Log<Bool>()
      Task { isDone.add(try await sim.outside { true }) }
      while isDone.entries.isEmpty { await Task.yield() }
    }
    #expect(failure == nil)
  }

  @Test func outsideWorkMayWaitForALongLoop() async {
    let (stream, continuation) = AsyncStream<Void>.makeStream()
    let failure = await failure { sim in
      let real = Task { try await sim.outside { for await _ in stream {} } }
      for _ in 0..<2_500 { await Task.yield() }
      continuation.finish()
      try await real.value
    }
    #expect(failure == nil)
  }

  @Test(arguments: [Simulation.Leftovers.cancel, .abandon, .fail])
  func outsideWorkThatIsLeftOverIsNotWaitedFor(_ leftovers: Simulation.Leftovers) async {
    let (stream, continuation) = AsyncStream<Void>.makeStream()
    defer { continuation.finish() }
    let outcome = await Explorer(.fifo).run(leftovers: leftovers) { sim in
      Task { try await sim.outside { for await _ in stream {} } }
      if leftovers == .fail { throw Bug() }
    }
    #expect(outcome.failures.map(\.kind) == (leftovers == .fail ? [.threw] : []))
  }

  @Test func outsideWorkThatNeverEndsIsBlocked() async {
    let (stream, continuation) = AsyncStream<Void>.makeStream()
    defer { continuation.finish() }
    let failure = await failure(limits: .init(watchdog: .milliseconds(200))) { sim in
      try await sim.outside { for await _ in stream {} }
    }
    #expect(failure?.kind == .blocked)
  }

  @Test(arguments: [true, false]) func negativeAdvance(isBroken: Bool) async {
    let failure = await failure { await $0.advance(by: .seconds(isBroken ? -1 : 0)) }
    expect(failure, if: isBroken, is: .misuse, "FailureKindTests.swift:\(#line - 1)", "go back")
  }

  @Test func nesting() async {
    let failure = await failure { _ in
      await simulate { _ in throw Bug() }
    }
    expect(failure, if: true, is: .misuse, "FailureKindTests.swift:\(#line - 2)", "cannot nest")
  }

  @Test func choosingFromNothing() async {
    let failure = await failure { _ = $0.choose(from: [Int]()) }
    expect(failure, if: true, is: .misuse, "nothing to choose from")
  }

  @Test func aSimulationUsedAfterItsRun() async throws {
    var kept: Simulation?
    await simulate { kept = $0 }
    let stale = try #require(kept)
    let failure = await failure { _ in await stale.settle() }
    expect(failure, if: true, is: .misuse, "after its run had ended")
    await withKnownIssue {
      await stale.advance(by: .seconds(1))
    } matching: {
      $0.sourceLocation?.line == #line - 2
    }
  }

  private func expect(
    _ failure: Simulation.Failure?, if isBroken: Bool, is kind: Simulation.Failure.Kind,
    _ phrases: String..., sourceLocation: SourceLocation = #_sourceLocation
  ) {
    #expect(
      failure?.kind == (isBroken ? kind : nil), "\(failure?.description ?? "")",
      sourceLocation: sourceLocation)
    guard let failure else { return }
    for phrase in phrases {
      #expect(failure.text.contains(phrase), sourceLocation: sourceLocation)
    }
    #expect(failure.description.split(separator: "\n").allSatisfy { $0.count <= 100 })
  }
}

/// Waited for by spinning, which no simulation can see.
