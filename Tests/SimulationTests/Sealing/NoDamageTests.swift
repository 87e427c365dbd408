#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// A run harms neither the user's files nor the process that the other tests are in.
  @Suite struct NoDamageTests {
    @Test(arguments: [false, true]) func aRunDeletesOnlyItsOwnSocketFile(isReplaced: Bool) async {
      let path = temporaryPath()
      defer { unlink(path) }
      await simulate { _ in
        let listener = Descriptor.unix()
        listener.call(bind, path: path)
        listener.close()
        guard isReplaced else { return }
        unlink(path)
        try "kept".write(toFile: path, atomically: false, encoding: .utf8)
      }
      #expect(FileManager.default.fileExists(atPath: path) == isReplaced)
    }

    @Test(arguments: [false, true]) func aSignalThatBeatsItsSourceFailsTheRun(waits: Bool) async {
      let outcome = await Explorer(runs: 100).run { _ in
        nonisolated(unsafe) let source = DispatchSource.makeSignalSource(signal: SIGTERM)
        let activate: @Sendable () -> Void = { source.activate() }
        let service = Task { activate() }
        if waits { await service.value } else { await Task.yield() }
        kill(getpid(), SIGTERM)
        await service.value
        source.cancel()
      }
      #expect(outcome.failure?.kind == (waits ? nil : .trapped))
      #expect(outcome.failure?.text.contains("nothing handles signal 15") != false)
    }

    @Test(arguments: [SIGKILL, SIGSTOP, SIGABRT, SIGWINCH])
    func onlyASignalThatWouldEndTheProcessFails(signal: Int32) async {
      #expect(await failure { _ in raise(signal) }?.kind == (signal == SIGWINCH ? nil : .trapped))
    }

    @Test func anExitFailsOnlyItsRun() async {
      #expect(await failure { _ in exit(0) }?.text.contains("`exit` was called") == true)
    }

    @Test func aConnectionFromAnEarlierRunFailsOnlyTheRun() async throws {
      let child = try await ChildProcess.swiftTesting("keepsAConnection")
      #expect(child.status == 0, "\(child.output)")
    }

    @Test(
      .enabled(if: !isThreadSanitizerOn),
      arguments: ["leavesThingsBehind", "crashesInCallsOnFiles"])
    func runsGiveBackWhatTheyDrop(test: String) async throws {
      let child = try await ChildProcess.swiftTesting(test)
      #expect(child.status == 0, "\(child.output)")
    }

    @Test(.enabled(if: !isThreadSanitizerOn)) func aStepThatIsGivenUpOnStopsComputing() async throws
    {
      let child = try await ChildProcess.swiftTesting("spinsForEver")
      #expect(child.status == 0, "\(child.output)")
    }

    /// A sanitizer cannot work under a limit on addresses.
    @Test(.enabled(if: !isSanitizerOn), arguments: ["AtTheStart", "ForAStep", "ForTheTest"])
    func aThreadThatCannotBeMadeIsAFailure(when: String) async throws {
      let child = try await ChildProcess.swiftTesting("hasNoThread\(when)")
      #expect(child.status == 0, "\(child.output)")
    }

    @Test func aDroppedStepGivesUpItsFilesLock() async {
      let path = temporaryPath()
      defer { unlink(path) }
      await explore(runs: 3, leftovers: .cancel) { sim in
        _ = sim.choose(from: [0, 1, 2])
        Thread.detachNewThread {
          #expect(flock(open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0o600), LOCK_EX | LOCK_NB) == 0)
          DispatchSemaphore(value: 0).wait()
        }
      }
    }
  }
#endif
