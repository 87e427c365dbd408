import Foundation
import Stillwater
import Testing

@Suite struct SleepTests {
  private typealias Sleep = @Sendable (Duration) async throws -> Void

  private static let forms: [Sleep] = [
    { try await Task.sleep(nanoseconds: UInt64($0 / .nanoseconds(1))) },
    { try await Task.sleep(for: $0) },
    { try await Task.sleep(for: $0, tolerance: .milliseconds(1), clock: .suspending) },
    { try await Task.sleep(until: .now + $0) },
    { try await ContinuousClock().sleep(until: ContinuousClock.now + $0) },
    { try await SuspendingClock().sleep(until: SuspendingClock().now + $0, tolerance: .zero) },
    { try await (ContinuousClock() as any Clock<Duration>).sleep(for: $0) },
  ]

  @available(macOS 15, iOS 18, *)
  @Test(arguments: forms.indices) func isVirtualInARun(form: Int) async {
    await simulate { sim in
      let start = (ContinuousClock.now, SuspendingClock.now)
      try await Self.forms[form](.seconds(3_600))
      #expect(sim.elapsed == .seconds(3_600))
      #expect(.now - start.0 == sim.elapsed && .now - start.1 == sim.elapsed)
    }
  }

  @available(macOS 15, iOS 18, *)
  @Test(arguments: forms.indices) func isRealOutsideOne(form: Int) async throws {
    await simulate { _ in }
    let start = Date()
    try await Self.forms[form](.milliseconds(20))
    #expect(Date().timeIntervalSince(start) > 0.015)
  }

  @available(macOS 15, iOS 18, *)
  @Test(arguments: forms.indices) func isCancelledAsTheRealOneIs(form: Int) async {
    let scenario = { @Sendable () async -> [Bool] in
      let sleeping = Task { try await Self.forms[form](.seconds(3_600)) }
      let cancelledFirst = Task {
        withUnsafeCurrentTask { $0?.cancel() }
        try await Self.forms[form](.zero)
      }
      await Task.yield()
      sleeping.cancel()
      return await [sleeping.result, cancelledFirst.result].map {
        if case .failure(is CancellationError) = $0 { true } else { false }
      }
    }
    let real = await scenario()
    await explore(runs: 20) { sim in
      #expect(await scenario() == real)
      #expect(sim.elapsed == .zero)
    }
  }

  @available(macOS 15, iOS 18, *)
  @Test func aClockOfTheUsersKeepsItsOwnSleep() async {
    struct ImmediateClock: Clock {
      let now = ContinuousClock.now - .seconds(5)
      let minimumResolution = Duration.zero
      func sleep(until deadline: ContinuousClock.Instant, tolerance: Duration?) async throws {
        throw Bug()
      }
    }
    await simulate { _ in
      let clock = ImmediateClock()
      await #expect(throws: Bug.self) { try await Task.sleep(for: .seconds(1), clock: clock) }
      await #expect(throws: Bug.self) { try await Task.sleep(until: clock.now, clock: clock) }
      #expect(clock.measure {} == .zero)
    }
  }

  #if !INTERPOSED
    @available(macOS 15, iOS 18, *)
    @Test func aSleepInAnotherFileEscapesAndSaysWhy() async throws {
      struct Holder: Sendable { let sleep: @Sendable (UInt64) async throws -> Void }
      // The program's own definition is hidden, so this finds the one that any other file would call.
      let symbol = try #require(
        dlsym(
          dlopen(nil, RTLD_NOW), "$sScTss5NeverORszABRs_rlE5sleep11nanosecondsys6UInt64V_tYaKFZTu"))
      let real = unsafeBitCast((symbol, 0), to: Holder.self)
      let failure = await failure { _ in try await real.sleep(600_000_000_000) }
      #expect(failure?.kind == .escaped)
      #expect(failure?.description.contains("linked") == true)
    }

    @available(macOS 15, iOS 18, *)
    @Test(arguments: 0..<4) func aBlockThatIsPutOffIsRefusedOnlyInARun(form: Int) async {
      let putOff = { @Sendable (work: @escaping @Sendable () -> Void) in
        let queue = DispatchQueue.global()
        switch form {
        case 0: queue.asyncAfter(deadline: .now(), execute: work)
        case 1: queue.asyncAfter(wallDeadline: .now(), execute: work)
        case 2: queue.asyncAfter(deadline: .now(), execute: DispatchWorkItem(block: work))
        default: queue.asyncAfter(wallDeadline: .now(), execute: DispatchWorkItem(block: work))
        }
      }
      let failure = await failure { _ in putOff {} }
      #expect(failure?.kind == .escaped)
      #expect(failure?.description.contains("`asyncAfter`") == true)
      await withCheckedContinuation { continuation in putOff { continuation.resume() } }
    }
  #endif
}
