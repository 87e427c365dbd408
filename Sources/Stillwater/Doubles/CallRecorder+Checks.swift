import StillwaterRuntime

// Checks on the calls so far. Each fails at the caller's line, and lists the calls really made.
@available(Stillwater 1, *)
extension CallRecorder {
  /// Fails the test unless there has been a call, or exactly `times` calls if that is given.
  public final func expectCalled(
    times: Int? = nil, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    expectCalls(times: times, qualifier: "", at: location) { (_: Arguments) in true }
  }

  /// Fails the test if there has been a call.
  public final func expectNotCalled(
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    expectCalled(times: 0, fileID: fileID, filePath: filePath, line: line)
  }

  /// Fails the test unless a call had these arguments, or exactly `times` calls if that is given.
  ///
  /// The arguments must be `Equatable`, or a tuple of values that are.
  public final func expectCalled(
    with expected: Arguments, times: Int? = nil,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard let pattern: ArgumentPattern = ArgumentPattern(expected) else {
      return reportFailure(.misuse, ArgumentPattern.refusal(of: Arguments.self), at: location)
    }
    let qualifier: String = " with \(describe(arguments: expected))"
    expectCalls(times: times, qualifier: qualifier, at: location, where: pattern.matches)
  }

  /// Fails the test unless `isMatch` accepts a call, or exactly `times` calls if that is given.
  public final func expectCalled(
    times: Int? = nil, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    where isMatch: (Arguments) -> Bool
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    expectCalls(times: times, qualifier: " with matching arguments", at: location, where: isMatch)
  }

  private func expectCalls(
    times: Int?, qualifier: String, at location: SourceLine, where isMatch: (Arguments) -> Bool
  ) {
    if let times, times < 0 {
      let message: String = "A count of calls cannot be negative: pass zero or more, not \(times)."
      return reportFailure(.misuse, message, at: location)
    }
    let calls: [Arguments] = self.calls
    let matchCount: Int = calls.count(where: isMatch)
    if times == nil ? matchCount > 0 : matchCount == times { return }

    let wanted: String =
      switch times {
      case nil: "to be called\(qualifier)"
      case 0?: "not to be called\(qualifier)"
      case let times?: "to be called \(counted(times, "time"))\(qualifier)"
      }
    var found: String = "it was never called."
    if !calls.isEmpty {
      let share: String = qualifier.isEmpty ? "" : ", of which \(matchCount) matched"
      found = "it had \(counted(calls.count, "call"))\(share):\n"
      found += numberedList(calls, text: describeCall)
    }
    reportFailure(
      .assertion, "Expected \(name) \(wanted), but \(found)", at: location,
      blaming: .callerOr(owner))
  }
}
