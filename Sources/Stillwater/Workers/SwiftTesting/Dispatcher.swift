#if INTERPOSED
  import StillwaterRuntime
  import StillwaterWorkers
  import Testing

  /// In the test program, the first trait of each suite and test. It sends a case that needs a worker there, so that the
  /// case's other traits are performed only where its body is.
  struct Dispatcher: TestTrait, SuiteTrait, TestScoping {
    let owner: Test.ID

    /// What a test inherits comes before its own traits, so only an inherited one can be the first.
    var isRecursive: Bool { true }

    func scopeProvider(for test: Test, testCase: Test.Case?) -> Dispatcher? {
      let isFirst = (test.traits.first as? Dispatcher)?.owner == owner
      return isFirst && !test.isSuite && TestMode(of: test).wantsWorker ? self : nil
    }

    func provideScope(
      for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
    ) async throws {
      guard let testCase else { return try await admit(function) }
      let location = SourceLine(test.sourceLocation)
      if let mistake = WorkerPool.shared.mistake { return TestReporter.fail(mistake, at: location) }
      guard Placement.sendsSwiftTestingToWorkers else { return try await function() }
      let result = await RemoteTest(
        CaseKey(test: test.key, arguments: testCase.key),
        of: TestProgram(currentFor: .swiftTesting),
        canWait: test.isParameterized && test.timeLimit == nil
      ).perform()
      // Cancelling a test throws, so that comes last.
      for record in result.records.filter({ !$0.isSkip }) + result.records.filter(\.isSkip) {
        try await record.repeat(in: test)
      }
      switch result.ending {
      case .done, .confirmed: break
      case .wantsRealRun:
        try await SimulationTrait.isOverruled.withValue(true) { try await function() }
      case .cannotRun(let reason):
        warnOfSharedProcess(since: reason, at: location)
        try await function()
      }
    }

    /// A time limit begins inside this scope, so a test that has one waits here for its turn.
    private func admit(_ test: () async throws -> Void) async throws {
      let isAlone = Placement.hasProcessToItself
      guard isAlone || Placement.hasTimeLimits.load(ordering: .relaxed) else {
        return try await test()
      }
      try await WorkerPool.shared.admitting(alone: isAlone, test)
    }
  }

  func warnOfSharedProcess(since reason: String, at location: SourceLine) {
    reportWarningOnce(
      "This test shares its process and its statics with other tests, since \(reason).",
      at: location)
  }

#endif
