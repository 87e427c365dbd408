import Foundation
import Stillwater
import TestSupport
import Testing

@Suite struct ClosureFormTests {
  @Test(arguments: [false, true]) func aSynchronousSearchFindsAnOrder(isSerial: Bool) {
    let outcome = Explorer(runs: 50).run { sim in
      let (log, first) = (Log<String>(), sim.queue("first"))
      first.dispatch { log.add("a") }
      (isSerial ? first : sim.queue("second")).dispatch { log.add("b") }
      sim.settle()
      #expect(log.text == "ab")
    }
    #expect(outcome.failure?.kind == (isSerial ? nil : .assertion))
  }

  @Test func aBackgroundTaskIsCancelledAndIsNoLeak() async {
    let log = Log<String>()
    await simulate { sim in
      sim.background {
        defer { log.add("ended") }
        while true { try await sim.clock.sleep(for: .seconds(1)) }
      }
      sim.background {
        async let stuck: Void = withUnsafeContinuation { _ in }
        await stuck
      }
      await sim.advance(by: .seconds(5))
      log.add("returned ")
    }
    #expect(log.text == "returned ended")
  }

  @Test func aLeakBesideABackgroundTaskIsStillOne() async {
    let failure = await failure { sim in
      sim.background { try await sim.clock.sleep(for: .seconds(1)) }
      Task { try await sim.clock.sleep(for: .seconds(1)) }
    }
    #expect(failure?.kind == .leak)
    #expect(failure?.text.contains("task 1") == false)
  }

  @Test func aStartThatNoClockCanReadIsAMisuse() async {
    for date in [Date.distantPast, .distantFuture, Date(timeIntervalSince1970: .nan)] {
      #expect(await Explorer().run(startingAt: date) { _ in }.failure?.kind == .misuse)
    }
  }

  #if INTERPOSED
    @MainActor @Test func theSynchronousFormWorksInATaskOfTheMainActor() {
      var hasRun = false
      simulate { sim in
        DispatchQueue.main.asyncAfter(deadline: .now() + 60) { hasRun = true }
        sim.advance(by: .seconds(60))
        #expect(Thread.isMainThread)
      }
      #expect(hasRun)
    }

    @Test(arguments: [0, 100_000, 1_800_000_000.25, 4_000_000_000])
    func everyClockFollowsTheStart(seconds: Double) {
      let start = Date(timeIntervalSince1970: seconds)
      simulate(startingAt: start) { sim in
        #expect(Date() == start)
        _ = DispatchSemaphore(value: 0).wait(wallTimeout: .now() + 10)
        _ = DispatchSemaphore(value: 0).wait(timeout: .now() + 10)
        let condition = NSCondition()
        condition.withLock { _ = condition.wait(until: Date() + 200_000) }
        RunLoop.current.add(
          Timer(fire: Date() + 10, interval: 0, repeats: false) { _ in }, forMode: .default)
        RunLoop.current.run()
        #expect(abs(sim.elapsed / .seconds(1) - 200_030) < 0.00001)
        #expect(abs(Date().timeIntervalSince(start) - 200_030) < 0.00001)
      }
    }
  #endif
}
