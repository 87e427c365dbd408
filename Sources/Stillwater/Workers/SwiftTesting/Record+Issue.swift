#if INTERPOSED
  import StillwaterWorkers
  import Testing

  /// An error that was thrown in a worker. Only its description can leave that process.
  private struct ErrorInWorker: Error, CustomStringConvertible {
    let description: String
  }

  extension Record {
    init(_ issue: Issue, weight: Weight) {
      var comments = issue.comments.map(\.rawValue)
      var kind = Kind.message
      switch issue.kind {
      case .unconditional: break
      case .expectationFailed(let expectation):
        kind = .expectation(
          String("\(issue.kind)".trimmingPrefix("Expectation failed: ")),
          difference: Mirror(reflecting: expectation).descendant("differenceDescription") as? String
        )
      case .errorCaught(let error): kind = .error(String(describingForTest: error))
      case .confirmationMiscounted(let actual, let expected as ClosedRange<Int>):
        kind = .confirmation(actual: actual, expected: expected)
      case .knownIssueNotRecorded: kind = .knownIssueNotRecorded
      default: comments.insert("\(issue.kind)", at: 0)
      }
      self.init(kind, comments: comments, at: issue.sourceLocation.map(Location.init))
      self.weight = weight
    }

    /// For the error that `Test.cancel` throws, whose type is not public.
    init(cancelledBy error: any Error) {
      let parts = Mirror(reflecting: error)
      let location = parts.descendant("sourceContext", "sourceLocation") as? SourceLocation
      self.init(
        .skip(explanation: nil),
        comments: (parts.descendant("comment") as? Comment).map { [$0.rawValue] } ?? [],
        at: location.map(Location.init))
    }

    /// Tells the running test what the worker's was told.
    func `repeat`(in test: Test) async throws {
      guard case .known(let comment) = weight else { return try await record(in: test) }
      await withKnownIssue(comment.map(Comment.init(rawValue:))) { try await record(in: test) }
    }

    private func record(in test: Test) async throws {
      let place =
        location.map {
          SourceLocation(fileID: $0.fileID, filePath: $0.filePath, line: $0.line, column: $0.column)
        } ?? test.sourceLocation
      let comments = comments.map(Comment.init(rawValue:))
      let issue: Issue.Kind
      switch kind {
      case .attachment(let name, let bytes):
        return Attachment.record(bytes, named: name, sourceLocation: place)
      case .skip:
        #if compiler(>=6.3)
          try Test.cancel(comments.first, sourceLocation: place)
        #else
          return
        #endif
      case .expectation(let text, let difference):
        // This is what `#expect` expands to. No other call makes an expectation.
        _ = __checkValue(
          false, expression: .__fromSyntaxNode(text), difference: difference, comments: comments,
          isRequired: false, sourceLocation: place)
        return
      case .message: issue = .unconditional
      case .error(let text): issue = .errorCaught(ErrorInWorker(description: text))
      case .confirmation(let actual, let expected):
        issue = .confirmationMiscounted(actual: actual, expected: expected)
      case .knownIssueNotRecorded: issue = .knownIssueNotRecorded
      }
      await TestReporter.record(
        issue, comments: comments, isWarning: weight == .warning, at: place, in: test)
    }
  }

  extension Record.Location {
    fileprivate init(_ source: SourceLocation) {
      self.init(
        fileID: source.fileID, filePath: source.filePath, line: source.line, column: source.column)
    }
  }
#endif
