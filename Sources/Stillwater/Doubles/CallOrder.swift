/// A call that a spy should have had, for `expectCallOrder`. It looks at the calls made so far.
@available(Stillwater 1, *)
public struct ExpectedCall {
  fileprivate struct Candidate {
    let ticket: Int
    let isMatch: Bool
    let describe: () -> String
  }

  fileprivate let text: String
  /// Every call of the spy, oldest first.
  fileprivate let candidates: () -> [Candidate]
  /// Set if the arguments cannot be compared.
  fileprivate var refusal: String?
}

@available(Stillwater 1, *)
extension CallRecorder {
  /// Any call of this spy, for `expectCallOrder`.
  public final var anyCall: ExpectedCall {
    expectedCall("\(name)(…)") { (_: Arguments) in true }
  }

  /// A call with these arguments, for `expectCallOrder`.
  public final func call(with expected: Arguments) -> ExpectedCall {
    guard let pattern: ArgumentPattern = ArgumentPattern(expected) else {
      var refused: ExpectedCall = anyCall
      refused.refusal = ArgumentPattern.refusal(of: Arguments.self)
      return refused
    }
    return expectedCall(describeCall(expected), where: pattern.matches)
  }

  /// A call that `isMatch` accepts, for `expectCallOrder`.
  public final func call(where isMatch: @escaping (Arguments) -> Bool) -> ExpectedCall {
    expectedCall("\(name)(matching arguments)", where: isMatch)
  }

  private func expectedCall(
    _ text: String, where isMatch: @escaping (Arguments) -> Bool
  ) -> ExpectedCall {
    ExpectedCall(text: text) {
      self.ticketedCalls.map { (ticket: Int, arguments: Arguments) in
        ExpectedCall.Candidate(ticket: ticket, isMatch: isMatch(arguments)) {
          self.describeCall(arguments)
        }
      }
    }
  }
}

/// Fails the test unless these calls, of one spy or several, were made in this order.
///
/// Other calls may come before, between and after them.
@available(Stillwater 1, *)
public func expectCallOrder(
  _ first: ExpectedCall, _ rest: ExpectedCall...,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
) {
  let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
  let expected: [ExpectedCall] = [first] + rest
  if let refusal: String = expected.compactMap(\.refusal).first {
    return reportFailure(.misuse, refusal, at: location)
  }
  var lastTicket: Int = 0
  var previous: ExpectedCall?
  for call: ExpectedCall in expected {
    let match: ExpectedCall.Candidate? = call.candidates().first {
      $0.isMatch && $0.ticket > lastTicket
    }
    guard let match else {
      let place: String =
        previous.map { (previous: ExpectedCall) in " after \(previous.text)" } ?? ""
      let message: String = "Expected a call of \(call.text)\(place), but there was none."
      return reportFailure(.assertion, message + history(of: expected), at: location)
    }
    lastTicket = match.ticket
    previous = call
  }
}

/// The calls of all the spies involved, merged.
@available(Stillwater 1, *)
private func history(of expected: [ExpectedCall]) -> String {
  var calls: [Int: ExpectedCall.Candidate] = [:]
  for candidate: ExpectedCall.Candidate in expected.flatMap({ $0.candidates() }) {
    calls[candidate.ticket] = candidate
  }
  guard !calls.isEmpty else { return " None of these spies was called." }
  let ordered: [ExpectedCall.Candidate] = calls.values.sorted { $0.ticket < $1.ticket }
  return " The calls were:\n" + numberedList(ordered) { $0.describe() }
}
