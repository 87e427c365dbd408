#if INTERPOSED
  import StillwaterRuntime
  import StillwaterWorkers
  import Testing

  /// Performs a Swift Testing test in a worker, and sends what it records to the test program.
  ///
  /// The traits that come before ours are performed in both processes. They hear of each issue only in the test
  /// program.
  struct IssueRelay {
    private static let shield: Comment = "Stillwater relays this issue."

    private let errand: Errand

    init(for errand: Errand) {
      self.errand = errand
    }

    func perform(_ whole: WholeTest) async {
      errand.conclude(.done)
      let handler: IssueHandlingTrait = .compactMapIssues { [self] in
        relay($0)
        return nil
      }
      try? await handler.provideScope(for: whole.test, testCase: .current) { [self] in
        await withKnownIssue(Self.shield, isIntermittent: true) {
          if let session = whole.makeSession() {
            errand.review(await session.perform { _ in try await callBody(of: whole) }, of: session)
          } else {
            await performForReal(whole)
          }
        } matching: {
          $0.isFailure
        }
      }
    }

    private func callBody(of whole: WholeTest) async throws {
      do {
        try await whole.body.call()
      } catch  where error.cancelsTest {
        withoutCapture { errand.record(Record(cancelledBy: error)) }
        throw error
      }
    }

    private func performForReal(_ whole: WholeTest) async {
      let statics = FreshStatics()
      do {
        try await callBody(of: whole)
      } catch {
        if !error.cancelsTest && !error.isAlreadyReported {
          Issue.record(error, sourceLocation: whole.test.sourceLocation)
        }
      }
      // Real work may still be using them, so they cannot be put back.
      if statics.haveChanged { errand.spoilProcess() }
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
