#if INTERPOSED
  import Foundation
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing

  private enum Shared {
    nonisolated(unsafe) static var count = 0
    static let names = Mutex(["first"])
  }

  private final class Witness: Sendable {
    let log: Log<String>

    init(_ log: Log<String>) { self.log = log }
    deinit { log.add("deinit") }
  }

  @Suite(.ownProcess) struct HostTests {
    @Test func eachLifeOfAHostHasItsOwnStatics() async {
      await explore(runs: 30) { sim async throws in
        let bump: @Sendable () -> String = {
          Shared.count += 1
          return Shared.names.withLock {
            $0.append("\(Shared.count)")
            return $0.joined()
          }
        }
        let (a, b) = (sim.host("a"), sim.host("b"))
        #expect(bump() == "first1")
        async let both = [a.run { bump() }, a.run { bump() }]
        async let other = b.run { bump() }
        #expect(try await both + [other] == ["first1", "first12", "first1"])
        a.restart()
        #expect(
          try await [a.run { bump() }, b.run { bump() }, bump()] == [
            "first1", "first12", "first12",
          ])
      }
    }

    @Test(arguments: [Simulation.Host.Crash.kill, .powerLoss]) func aCrashRunsNoMoreOfItsCode(
      _ crash: Simulation.Host.Crash
    ) async {
      let log = Log<String>()
      await explore(runs: 20) { sim async throws in
        let host = sim.host("a") {
          let witness = Witness(log)
          let late: @Sendable () -> Void = { witness.log.add("late") }
          defer { late() }
          DispatchQueue.global().asyncAfter(deadline: .now() + 2, execute: late)
          DispatchQueue.main.async {
            _ = Timer.scheduledTimer(withTimeInterval: 2, repeats: true) { _ in late() }
          }
          Thread.detachNewThread {
            defer { late() }
            sleep(2)
          }
          let queue = DispatchQueue(label: "blocked")
          queue.async { DispatchSemaphore(value: 0).wait() }
          queue.async(execute: late)
          let timer = DispatchSource.makeTimerSource()
          timer.setEventHandler(handler: late)
          timer.schedule(deadline: .now() + 2, repeating: 1)
          timer.activate()
          defer { timer.cancel() }
          try await withTaskCancellationHandler {
            try await Task.sleep(for: .seconds(2))
          } onCancel: {
            late()
          }
        }
        await sim.advance(by: .seconds(1))
        if sim.choose(from: [true, false]) { return }
        host.crash(crash)
        #expect(!host.isRunning)
        await sim.advance(by: .seconds(9))
      }
      #expect(log.entries.isEmpty)
    }

    @Test func runThrowsWhenItsHostCrashes() async {
      await explore(runs: 20) { sim async throws in
        let host = sim.host("a")
        await #expect(throws: Bug.self) { try await host.run { throw Bug() } }
        await #expect(throws: Simulation.HostCrashed.self) {
          try await host.run { @MainActor in
            host.crash()
            Issue.record("It went on.")
          }
        }
        await #expect(throws: Simulation.HostCrashed.self) { try await host.run {} }
        host.restart()
        #expect(try await host.run { @MainActor in 7 } == 7)
      }
    }

    @Test func aCrashFreesWhatTheTestShares() async {
      await explore(runs: 20) { sim async throws in
        let (lock, queue) = (NSLock(), DispatchQueue(label: "shared"))
        let host = sim.host("a") { queue.sync { lock.withLock { _ = sleep(100) } } }
        await sim.settle()
        host.crash()
        #expect(queue.sync { lock.withLock { sim.elapsed } } == .zero)
      }
    }

    @MainActor @Test func aPauseStopsOnlyItsHost() async {
      await explore(runs: 20) { sim async throws in
        let log = Log<Duration>()
        let host = sim.host("a") { @MainActor in
          while true {
            try await Task.sleep(for: .seconds(4))
            log.add(sim.elapsed)
          }
        }
        await sim.advance(by: .seconds(5))
        host.pause(for: .seconds(15))
        await sim.advance(by: .seconds(10))
        #expect(sim.elapsed == .seconds(15))
        await sim.advance(by: .seconds(10))
        #expect(log.entries == [.seconds(4), .seconds(20), .seconds(24)])
      }
    }

    @Test func aHostHasItsOwnWallClock() async {
      await simulate { sim async throws in
        let (host, start, uptime) = (sim.host("a"), Date(), DispatchTime.now())
        host.clockOffset = .seconds(-5)
        #expect(try await host.run { (Date(), DispatchTime.now()) } == (start - 5, uptime))
        try await host.run { { _ = DispatchSemaphore(value: 0).wait(wallTimeout: .now() + 2) }() }
        #expect(Date() == start + 2)
      }
    }

    @Test func whatAMainFunctionThrowsFailsTheRunWithItsHost() async throws {
      let failure = try #require(
        await failure { sim async throws in
          sim.host("db") { throw Bug() }
          await sim.settle()
        })
      #expect(failure.kind == .threw && failure.text.contains("host db threw"))
    }

    @Test(arguments: ["", "localhost", "A"]) func aBadNameIsAMisuse(name: String) async {
      #expect(
        await failure {
          $0.host("a")
          $0.host(name)
        }?.kind == .misuse)
    }

    @Test func theReportLeadsWithTheCrashAndThePageGroupsByHost() async throws {
      let outcome = await Explorer().run { sim async throws in
        let (app, path) = (sim.host("app"), temporaryPath())
        try await app.run { try Data("old".utf8).write(to: URL(filePath: path)) }
        sim.crashAnywhere(app)
        try? await app.run { try Data("new".utf8).write(to: URL(filePath: path)) }
        app.restart()
        #expect(try await app.run { try Data(contentsOf: URL(filePath: path)).count } == 3)
      }
      let failure = try #require(outcome.failure)
      #expect(
        failure.text.contains(/Host app is killed at HostTests.swift:\d+ \(step \d+\)\. Found/),
        "\(failure)")
      #expect(failure.text.contains(/app: task \d+ empties stillwater-/))
      #expect(failure.html.contains(">app</u>"))
    }

    @Test func withManyAgentsEachHostHasOneColumn() async throws {
      let outcome = await Explorer(runs: 1).run { sim async throws in
        for host in [sim.host("a"), sim.host("b")] {
          for _ in 0..<4 { try await host.run { sim.note("works") } }
        }
        throw Bug("")
      }
      let html = try #require(outcome.failure).html
      #expect(html.contains("--columns:3") && html.contains("grid-column:4>b</b>"))
      #expect(html.contains(/grid-column:4><strong>b: task \d+</))
    }
  }

  @Test func aHostInASharedProcessIsAMisuse() async {
    let failure = await failure { $0.host("a") }
    #expect(failure?.kind == .misuse && failure?.text.contains("`.ownProcess`") == true)
  }
#endif
