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
          await perform(errand, in: BorrowedFunction(function))
          continue
        }
        if test.isParameterized { cases = cases ?? test.caseKeys }
        let hasOthersScope = test.traits.contains {
          !($0 is Gate || $0 is SimulationTrait || $0 is IssueHandlingTrait)
            && $0.hasScope(for: test)
        }
        guard let scope = board.open(name, within: outer, cases: cases, isExclusive: hasOthersScope)
        else {
          continue
        }
        try? await Self.enclosing.withValue(scope) { try await function() }
        board.noteEnd(of: scope)
      }
    }

    /// The case runs in a child task, so that the test program can cancel it, and later ask for it again.
    private func perform(_ errand: Errand, in function: BorrowedFunction) async {
      errand.conclude(.cannotRun("one of its traits did not perform it in a worker"))
      if !Task.isCancelled {
        worker.service.beginMeasuring()
        await withTaskGroup { group in
          let (cancellations, cancel) = AsyncStream<Void>.makeStream()
          errand.whenCancelled { cancel.yield() }
          // A double tells by this name that the task ends with its test.
          group.addTask(name: "[Swift Testing] a worker's test") {
            try? await function.call()
            cancel.finish()
          }
          for await _ in cancellations { group.cancelAll() }
        }
      }
      errand.end()
    }
  }

  extension Trait {
    fileprivate func hasScope(for test: Test) -> Bool {
      scopeProvider(for: test, testCase: nil) != nil
    }
  }
#endif
