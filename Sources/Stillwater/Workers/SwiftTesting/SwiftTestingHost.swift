#if INTERPOSED
  import StillwaterRuntime
  import StillwaterWorkers
  import Testing

  /// The test program's side of a Swift Testing test that runs in workers.
  enum SwiftTestingHost {
    static func expect(_ test: Test) {
      guard !Placement.isWorker, !test.isSuite else { return }
      WorkerPool.shared.expect(test: test.key)
    }

    /// Performs a test, with all its cases.
    static func admit(_ test: BorrowedFunction) async throws {
      guard !Placement.isWorker else { return try await test.call() }
      try await WorkerPool.shared.admitting(alone: Placement.hasProcessToItself, test.call)
    }

    static func perform(_ whole: WholeTest, as testCase: Test.Case) async throws {
      if let mistake = WorkerPool.shared.mistake {
        return TestReporter.fail(mistake, at: whole.location)
      }
      guard Placement.sendsSwiftTestingToWorkers else {
        if !Placement.canControlSwiftTesting {
          warnOfSharedProcess(
            since: "Swift Testing was not started as SwiftPM does it", at: whole.location)
        }
        return try await whole.performInPlace()
      }
      let key = CaseKey(test: whole.test.key, arguments: testCase.key)
      let result = await RemoteTest(key, of: .swiftTesting).perform()
      // Cancelling a test throws, so that comes last.
      for record in result.records.filter({ !$0.isSkip }) + result.records.filter(\.isSkip) {
        try await record.repeat(in: whole.test)
      }
      switch result.ending {
      case .done, .confirmed: break
      case .wantsRealRun: try await whole.body.call()
      case .cannotRun(let reason):
        warnOfSharedProcess(since: reason, at: whole.location)
        try await whole.performInPlace()
      }
    }
  }

  func warnOfSharedProcess(since reason: String, at location: SourceLine) {
    reportWarningOnce(
      "This test shares its process and its statics with other tests, since \(reason).",
      at: location)
  }

  extension Test {
    /// The same in every process. The name of a private type has an address in it, after a `$`.
    var key: String {
      let names =
        [id.moduleName] + id.nameComponents.filter { !$0.utf8.contains(UInt8(ascii: "$")) }
      return "\(names.joined(separator: "/")) \(sourceLocation)"
    }

    /// The key of each of its cases, or `nil` if they cannot be read.
    var caseKeys: Set<String>? {
      let cases = Mirror(reflecting: self).descendant("testCasesState", "some", "evaluated")
      return (cases as? any Sequence<Test.Case>).map { Set($0.map(\.key)) }
    }
  }

  extension Test.Case {
    /// Swift Testing's own name for the arguments, which is not public. Equal arguments are numbered.
    var key: String {
      guard isParameterized,
        let parts = Mirror(reflecting: self).descendant("_kind", "parameterized").map(Mirror.init)
      else { return isParameterized ? "\(self)" : "" }
      let names = (parts.descendant("arguments") as? [Any] ?? []).map {
        String(
          decoding: Mirror(reflecting: $0).descendant("id", "bytes") as? [UInt8] ?? [],
          as: UTF8.self)
      }
      return "\(names) \(parts.descendant("discriminator") ?? 0)"
    }
  }
#endif
