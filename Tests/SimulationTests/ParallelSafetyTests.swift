import Foundation
import Stillwater
import StillwaterRuntime
import TestSupport
import Testing

/// Ordinary tests, simulations and searches share a global actor, a static queue and the main actor.
@Suite struct ParallelSafetyTests {
  /// `STILLWATER_TEST_CASES=10000` makes these a load test.
  static let cases =
    0..<(Int(ProcessInfo.processInfo.environment["STILLWATER_TEST_CASES"] ?? "") ?? 120)

  @Test(arguments: cases)
  func eachFailureLandsOnItsOwnTest(_ index: Int) async throws {
    switch index % 6 {
    case 0:
      let start = ContinuousClock.now
      #if INTERPOSED
        try await useSharedState(clock: ContinuousClock(), pause: .milliseconds(1))
      #else
        // Sharing an actor with a simulation is a limit of this mode.
        await MainActor.run { mainSection.pass { queue.sync { queueSection.pass() } } }
        try await Task.sleep(for: .milliseconds(1))
      #endif
      #expect(ContinuousClock.now - start >= .milliseconds(1))
      #expect(Date().timeIntervalSinceReferenceDate > 600_000_000)
    case 1:
      await simulate { sim in
        try await useSharedState(clock: sim.clock)
        #expect(sim.elapsed == .seconds(1))
      }
    case 2:
      await explore(runs: 5, seed: UInt64(index)) { try await useSharedState(clock: $0.clock) }
    case 3:
      let failure = await failure { sim in
        try await useSharedState(clock: sim.clock)
        throw Bug("case \(index).")
      }
      #expect(failure?.text.contains("case \(index).") == true, "\(failure?.description ?? "")")
    case 4:
      let failure = await failure { sim in
        Task { try await useSharedState(clock: sim.clock) }
      }
      #expect(failure?.kind == .leak, "\(failure?.description ?? "")")
    default:
      let failure = await failure { sim in
        try await useSharedState(clock: sim.clock)
        await Shared.shared.deadlock()
      }
      #expect(failure?.kind == .deadlock, "\(failure?.description ?? "")")
    }
  }

  @Test func workLeftFromAnEndedRunNeverRuns() async {
    let (stream, continuation) = AsyncStream<Void>.makeStream()
    let log = Log<String>()
    let failure = await failure { _ in
      Task { for await _ in stream { log.add("ran") } }
    }
    #expect(failure?.kind == .leak)
    await simulate { sim in
      continuation.yield()
      await sim.settle()
    }
    #expect(log.entries.isEmpty)
  }

  @Test func aRealTaskThatASimulationWakesStaysReal() async {
    let (stream, continuation) = AsyncStream<Void>.makeStream()
    let real = Task {
      for await _ in stream {}
      return Date()
    }
    await simulate { _ in continuation.finish() }
    #expect(await real.value.timeIntervalSinceReferenceDate > 600_000_000)
  }

  #if INTERPOSED
    @Test func aRealThreadInFoundationChangesNoSchedule() async {
      let takeSpinLock: @Sendable () -> Void = {
        for _ in 0..<20_000 { _ = NSCharacterSet.letters }
      }
      let (hasBegun, hasEnded) = (Flag(), Flag())
      Thread.detachNewThread {
        hasBegun.spinUntilSet()
        while !hasEnded.isSet { takeSpinLock() }
      }
      await simulate { sim in
        hasBegun.set()
        defer { hasEnded.set() }
        let log = Log<String>()
        let task = Task { log.add("task") }
        takeSpinLock()
        #expect(log.entries.isEmpty && sim.elapsed == .zero)
        await task.value
      }
    }

    @Test func aRunThatWaitsForRealWorkMayHoldWhatOthersWant() async throws {
      let child = try await ChildProcess.swiftTesting("SharedQueues")
      #expect(child.lines(containing: "3 tests in 1 suite passed").count == 1, "\(child.output)")
    }

    @Test(arguments: cases)
    func aDebounceIsExactWhateverTheLoad(_ index: Int) async {
      await simulate { @MainActor sim in
        var results: [String] = []
        var pending: Task<Void, any Error>?
        for query in ["s", "sw", "swi"] {
          pending?.cancel()
          pending = Task {
            try await Task.sleep(for: .milliseconds(300))
            for _ in 0..<1_000 { await Task.yield() }
            burnProcessor(nanoseconds: 5_000_000)
            results.append(query)
          }
          await sim.advance(by: .milliseconds(299))
        }
        #expect(results.isEmpty)
        await sim.advance(by: .milliseconds(1))
        #expect(results == ["swi"])
      }
    }
  #endif
}

private func burnProcessor(nanoseconds: Int) {
  func used() -> Int {
    var time = timespec()
    withoutCapture { clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) }
    return time.tv_sec * 1_000_000_000 + time.tv_nsec
  }
  let end = used() + nanoseconds
  while used() < end {}
}

/// Notices two threads inside what should be exclusive.
private final class Section: @unchecked Sendable {
  private var isOccupied = false

  func pass(_ inside: () -> Void = {}) {
    #expect(!isOccupied)
    isOccupied = true
    burnProcessor(nanoseconds: 10_000)
    inside()
    isOccupied = false
  }
}

private let queue = DispatchQueue(label: "shared")
private let (queueSection, mainSection, actorSection) = (Section(), Section(), Section())

@globalActor private actor Shared {
  static let shared = Shared()

  func work() async {
    actorSection.pass { queue.sync { queueSection.pass() } }
    // The standard library itself hops back here, which no interposed symbol sees.
    await withCheckedContinuation { continuation in
      Task.detached { continuation.resume() }
    }
    actorSection.pass()
  }

  func deadlock() async {
    #if INTERPOSED
      queue.sync { queue.sync {} }
    #else
      await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
    #endif
  }
}

private func useSharedState(clock: some Clock<Duration>, pause: Duration = .seconds(1)) async throws
{
  async let first: Void = Shared.shared.work()
  async let second: Void = MainActor.run { mainSection.pass { queue.sync { queueSection.pass() } } }
  try await clock.sleep(for: pause)
  await Task { @Shared in actorSection.pass() }.value
  _ = await (first, second)
}
