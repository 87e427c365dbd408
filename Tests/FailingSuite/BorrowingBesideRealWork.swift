#if INTERPOSED
  import Stillwater
  import TestSupport
  import Testing

  /// Needs a process of its own. Other runs wait for one that has borrowed a task, and synchronous tests that wait
  /// so may block every thread that its real work could use.
  @Suite(.serialized) struct BorrowingBesideRealWork {
    private static let inbox = {
      let (jobs, inbox) = AsyncStream<@Sendable () -> Void>.makeStream()
      Task { for await job in jobs { job() } }
      return inbox
    }()

    @Test func theTaskServesEachRun() async {
      await withTaskGroup { group in
        for _ in 0..<3 {
          group.addTask {
            await simulate { sim in
              for _ in 0..<2 {
                let log = Log<Int>()
                Self.inbox.yield { log.add(1) }
                await sim.settle()
                #expect(log.entries == [1])
                try await sim.outside { try await Task.sleep(for: .milliseconds(20)) }
              }
            }
          }
        }
      }
    }

    @Test(arguments: [false, true]) func realWorkThatNeedsAnotherRunIsToldWhy(borrows: Bool) async {
      let inbox = Self.inbox
      let limits = Simulation.Limits(watchdog: borrows ? .milliseconds(500) : generous)
      let failure = await failure(limits: limits) { sim in
        if borrows { inbox.yield {} }
        await sim.settle()
        try await sim.outside { await Task.detached { await simulate { _ in } }.value }
      }
      #expect(failure?.kind == (borrows ? .blocked : nil))
      #expect((failure?.text.contains("`.ownProcess`") == true) == borrows)
    }
  }
#endif
