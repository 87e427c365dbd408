#if INTERPOSED
  import StillwaterWorkers
  import Testing

  /// In a worker, the first trait of each suite, test and case. It lets nothing begin until an errand needs it.
  struct Gate: TestTrait, SuiteTrait, TestScoping {
    /// The scope of the nearest suite or test.
    private static let enclosing: TaskLocal<Switchboard.Scope?> = TaskLocal(wrappedValue: nil)

    let owner: Test.ID
    let worker: SwiftTestingWorker

    /// What a test inherits comes before its own traits, so only an inherited gate can be the first.
    var isRecursive: Bool { true }

    func scopeProvider(for test: Test, testCase: Test.Case?) -> Gate? {
      (test.traits.first as? Gate)?.owner == owner ? self : nil
    }

    func provideScope(
      for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
    ) async {
      let (board, outer) = (worker.switchboard, Self.enclosing.get())
      let name = Switchboard.Name(test: test.id, arguments: testCase?.key)
      var cases: Set<String>?
      while let errand = await board.awaitErrand(for: name, within: outer) {
        guard testCase == nil else {
          await perform(errand, of: test, by: BorrowedFunction(function))
          // A case that waits takes tens of kilobytes, and a test with only one can soon make it again.
          if !test.isParameterized { board.close(outer) }
          errand.end()
          continue
        }
        if test.isParameterized { cases = cases ?? test.caseKeys }
        let hasOthersScope = test.traits.contains { $0.hasUsersScope(for: test, testCase: nil) }
        guard let scope = board.open(name, within: outer, cases: cases, isExclusive: hasOthersScope)
        else {
          continue
        }
        try? await Self.enclosing.withValue(scope) { try await function() }
        board.noteEnd(of: scope)
      }
    }

    /// The case runs in a child task, so that the test program can cancel it, and later ask for it again.
    private func perform(_ errand: Errand, of test: Test, by function: BorrowedFunction) async {
      guard !Task.isCancelled else {
        return errand.conclude(.cannotRun("it has been cancelled in its worker"))
      }
      // A trait around the search would be around each worker's part of it, even one that made no run.
      let outer = test.traits.prefix { ($0 as? SimulationTrait)?.isAdoption != false }
      errand.begin(mayShare: !outer.contains { $0.hasUsersScope(for: test, testCase: .current) })
      await withTaskGroup { group in
        let (cancellations, cancel) = AsyncStream<Void>.makeStream()
        errand.whenCancelled { cancel.yield() }
        // A double tells by this name that the task ends with its test.
        group.addTask(name: "[Swift Testing] a worker's test") {
          await IssueRelay(for: errand).perform(test, by: function)
          cancel.finish()
        }
        for await _ in cancellations { group.cancelAll() }
      }
      // Only `Test.cancel` cancels this task, and the test may have caught what that threw.
      if Task.isCancelled { errand.record(Record(.skip(explanation: nil))) }
    }
  }

  extension Trait {
    fileprivate func hasUsersScope(for test: Test, testCase: Test.Case?) -> Bool {
      !(self is Gate || self is SimulationTrait || self is IssueHandlingTrait)
        && scopeProvider(for: test, testCase: testCase) != nil
    }
  }
#endif
