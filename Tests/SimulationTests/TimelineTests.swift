import Foundation
import Stillwater
import TestSupport
import Testing

@Suite struct TimelineTests {
  @Test func settleRunsReadyWorkAndLeavesTheClockAlone() async {
    await simulate { sim in
      let log = Log<String>()
      Task.detached {
        for _ in 0..<100 { await Task.yield() }
        log.add("a")
        try await sim.clock.sleep(for: .nanoseconds(1))
        log.add("b")
      }
      await sim.settle()
      #expect(log.text == "a")
      #expect(sim.elapsed == .zero)
      await sim.advance(by: .nanoseconds(1))
      #expect(log.text == "ab")
    }
  }

  @Test func advanceIncludesItsDeadlineAndNothingLater() async {
    await simulate(leftovers: .cancel) { sim in
      let times = Log<Duration>()
      Task {
        while true {
          try await sim.clock.sleep(for: .seconds(1))
          times.add(sim.elapsed)
        }
      }
      await sim.advance(by: .seconds(3))
      #expect(times.entries == [.seconds(1), .seconds(2), .seconds(3)])
      await sim.advance(by: .milliseconds(999))
      #expect(times.entries.count == 3)
    }
  }

  @Test func hugeDurationsSaturate() async {
    await simulate { sim in
      try await sim.clock.sleep(for: .seconds(Int64.max))
      let end = sim.elapsed
      #expect(end > .seconds(100 * 365 * 86_400))
      await sim.advance(by: .seconds(Int64.max))
      #expect(sim.elapsed == end)
    }
  }

  @Test func aCancelledSleepOnTheClockIsNoLeakAndMovesNoTime() async {
    await simulate { sim in
      let task = Task { try await sim.clock.sleep(for: .seconds(60)) }
      await sim.settle()
      task.cancel()
      await #expect(throws: CancellationError.self) { try await task.value }
      #expect(sim.elapsed == .zero)
    }
  }

  @Test func aSimulatedQueueIsSerialAndItsWorkCanBeCancelled() async {
    await explore(.exhaustive()) { sim in
      let (queue, log) = (sim.queue("db"), Log<String>())
      queue.dispatch(after: .seconds(2)) { log.add("d") }
      queue.dispatch(after: .seconds(1)) { log.add("c") }
      queue.dispatch { log.add("a") }
      queue.dispatch { log.add("b") }
      queue.dispatch(after: .seconds(9)) { log.add("x") }.cancel()
      await sim.advance(by: .seconds(2))
      #expect(log.text == "abcd")
    }
  }

  @MainActor @Test func theBodySharesItsCallersActor() async {
    var steps = 0
    await simulate { sim in
      MainActor.assertIsolated()
      Task { steps += 1 }
      try await sim.clock.sleep(for: .seconds(1))
      MainActor.assertIsolated()
      steps += 1
    }
    #expect(steps == 2)
  }

  @MainActor @Test func settleWaitsForAChainOfMainActorTasks() async {
    var depth = 0
    func startNext() {
      depth += 1
      if depth < 30 { Task { startNext() } }
    }
    await simulate { sim in
      startNext()
      await sim.settle()
      #expect(depth == 30)
    }
  }

  @Test func aFinishedTaskLetsGoOfItsResult() async {
    final class Token: Sendable {}
    await simulate { sim in
      weak var weakToken: Token?
      do {
        let token = Token()
        weakToken = token
        Task { token }
      }
      await sim.settle()
      #expect(weakToken == nil)
    }
  }

  @Test func outsideWorkIsRealAndStopsTheClock() async {
    await simulate { sim in
      let timer = Task { try await sim.clock.sleep(for: .nanoseconds(1)) }
      let year = try await sim.outside {
        try await Task.sleep(for: .milliseconds(5))
        return await MainActor.run {
          Calendar(identifier: .gregorian).component(.year, from: Date())
        }
      }
      #expect(year > 2020)
      #expect(sim.elapsed == .zero)
      await #expect(throws: Bug.self) { try await sim.outside { throw Bug() } }
      try await timer.value
    }
  }

  @Test func outsideWorkMayWakeSimulatedWork() async {
    await simulate { @MainActor sim in
      let (stream, continuation) = AsyncStream<Int>.makeStream()
      let reader = Task { await stream.reduce(0, +) }
      let sum = try await sim.outside {
        continuation.yield(4)
        continuation.finish()
        return await reader.value
      }
      #expect(sum == 4)
    }
  }

  #if INTERPOSED
    @Test func everyFormOfSleepIsExact() async {
      await simulate { sim in
        try await Task.sleep(nanoseconds: 1_000_000_000)
        try await Task.sleep(for: .seconds(1))
        try await Task.sleep(for: .seconds(1), tolerance: .seconds(5))
        try await Task.sleep(until: .now + .seconds(1), clock: .suspending)
        try await ContinuousClock().sleep(for: .seconds(1), tolerance: .zero)
        try await SuspendingClock().sleep(until: .now + .seconds(1), tolerance: .seconds(1))
        try await Task.sleep(for: .seconds(-1))
        #expect(sim.elapsed == .seconds(6))
      }
    }

    @Test func everyClockReadsVirtualTimeFromAFixedStart() async {
      await simulate { sim in
        #expect(Date() == Date(timeIntervalSinceReferenceDate: 0))
        let start = (ContinuousClock.now, SuspendingClock.now, DispatchTime.now())
        #expect(start.2.uptimeNanoseconds == 100_000 * 1_000_000_000)
        await sim.advance(by: .seconds(86_400))
        #expect(Date().timeIntervalSinceReferenceDate == 86_400)
        #expect(ContinuousClock.now - start.0 == .seconds(86_400))
        #expect(SuspendingClock.now - start.1 == .seconds(86_400))
        #expect(DispatchTime.now() == start.2 + 86_400)
      }
    }

    @Test(arguments: [nil, Duration.seconds(1)])
    func aCancelledSleepIsNoLeakAndMovesNoTime(tolerance: Duration?) async {
      await explore(.exhaustive()) { sim in
        let task = Task { try await Task.sleep(for: .seconds(60), tolerance: tolerance) }
        await Task.yield()
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(sim.elapsed == .zero)
      }
    }

    @Test func anImmediateTaskStartsInTheCall() async {
      await simulate { @MainActor sim in
        let log = Log<String>()
        Task.immediate {
          log.add("a")
          try await Task.sleep(for: .seconds(1))
          log.add("c")
        }
        log.add("b")
        await sim.advance(by: .seconds(1))
        #expect(log.text == "abc")
      }
    }

    @Test func anActorWithItsOwnExecutorIsOnTheTimeline() async {
      await explore(runs: 50) { sim in
        let actor = QueueActor()
        async let first = actor.slowIncrement()
        async let second = withTaskExecutorPreference(actor.executor) {
          await actor.slowIncrement()
        }
        #expect(await first + second == 3)
        #expect(sim.elapsed == .seconds(1))
      }
    }

    @Test func anIsolatedDeinitIsOnTheTimeline() async {
      await simulate { sim in
        let log = Log<Duration>()
        await sim.advance(by: .seconds(1))
        _ = await Farewell { log.add(.seconds(Date().timeIntervalSinceReferenceDate)) }
        await sim.settle()
        #expect(log.entries == [.seconds(1)])
      }
    }
  #endif
}

private final class QueueExecutor: SerialExecutor, TaskExecutor {
  private let queue = DispatchQueue(label: "executor")

  func enqueue(_ job: UnownedJob) {
    queue.async {
      job.runSynchronously(
        isolatedTo: self.asUnownedSerialExecutor(), taskExecutor: self.asUnownedTaskExecutor())
    }
  }
}

private actor QueueActor {
  nonisolated let executor = QueueExecutor()
  private var count = 0

  nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }

  func slowIncrement() async -> Int {
    try? await Task.sleep(for: .seconds(1))
    count += 1
    return count
  }
}

@globalActor private actor Cleanup {
  static let shared = Cleanup()
}

@Cleanup private final class Farewell {
  private let onDeinit: @Sendable () -> Void

  init(onDeinit: @escaping @Sendable () -> Void) { self.onDeinit = onDeinit }

  isolated deinit { onDeinit() }
}
