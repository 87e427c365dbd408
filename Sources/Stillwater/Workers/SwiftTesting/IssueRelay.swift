#if INTERPOSED
  import StillwaterRuntime
  import StillwaterWorkers
  import Testing

  /// Performs a Swift Testing test in a worker, and sends what it records to the test program.
  struct IssueRelay {
    /// Keeps a `withKnownIssue` around a whole suite from seeing an issue here. That sees it in the test program.
    private static let shield: Comment = "Stillwater relays this issue."

    private let errand: Errand

    init(for errand: Errand) {
      self.errand = errand
    }

    func perform(_ test: Test, by function: BorrowedFunction) async {
      // Real work may still be using what an ordinary test has put in a static, so that cannot be put back.
      let statics = TestMode(of: test).timeline == nil ? FreshStatics() : nil
      let handler: IssueHandlingTrait = .compactMapIssues { [self] in
        relay($0)
        return nil
      }
      try? await handler.provideScope(for: test, testCase: .current) { [self] in
        await withKnownIssue(Self.shield, isIntermittent: true) {
          await recordError(of: function, in: test)
        } matching: {
          $0.isFailure
        }
      }
      if statics?.haveChanged == true { errand.spoilProcess() }
    }

    private func recordError(of function: BorrowedFunction, in test: Test) async {
      do {
        try await function.call()
      } catch  where error.cancelsTest {
        errand.record(Record(cancelledBy: error))
      } catch {
        guard !error.isAlreadyReported, !(error is CancellationError && Task.isCancelled) else {
          return
        }
        Issue.record(error, sourceLocation: test.sourceLocation)
      }
    }

    private func relay(_ issue: Issue) {
      withoutCapture {
        let context = Mirror(reflecting: issue).descendant("knownIssueContext", "some")
        let comment = context.flatMap { Mirror(reflecting: $0).descendant("comment") as? Comment }
        let weight: Record.Weight =
          if issue.isFailure || comment == Self.shield {
            .failure
          } else {
            context == nil ? .warning : .known(comment: comment?.rawValue)
          }
        guard !errand.record(Record(issue, weight: weight)), weight == .failure else { return }
        writeToStandardError("warning: after its test had ended: \(issue.debugDescription)\n")
      }
    }
  }
#endif
