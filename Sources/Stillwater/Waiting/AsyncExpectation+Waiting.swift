import Synchronization

@available(Stillwater 1, *)
extension AsyncExpectation {
  /// Returns when the expectation is met, and fails the test if it is not within `timeout`.
  ///
  /// Time is virtual inside a simulation, and real outside one. If the task is cancelled, the wait
  /// ends and does not fail.
  public func wait(
    timeout: Duration, isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async {
    await Self.wait(for: [self], timeout: timeout, fileID: fileID, filePath: filePath, line: line)
  }

  /// Returns when all of `expectations` are met, and fails the test if not within `timeout`.
  ///
  /// With `inOrder`, they must be met in the order given. If any is inverted, a wait that passes
  /// takes the whole timeout.
  public static func wait(
    for expectations: [AsyncExpectation], inOrder: Bool = false, timeout: Duration,
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let wait: ExpectationWait = ExpectationWait(
      for: expectations, inOrder: inOrder, timeout: timeout, at: location)
    guard wait.begin() else { return }
    await wait.signal.wait(timeout: timeout)
    wait.end(isCutShort: Task.isCancelled)
  }

  /// Blocks until the expectation is met, for a synchronous XCTest method.
  ///
  /// On the main thread, the main queue keeps running meanwhile.
  @available(*, noasync)
  public func wait(
    timeout: Duration, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    Self.wait(for: [self], timeout: timeout, fileID: fileID, filePath: filePath, line: line)
  }

  /// Blocks until all of `expectations` are met, for a synchronous XCTest method.
  ///
  /// On the main thread, the main queue keeps running meanwhile.
  @available(*, noasync)
  public static func wait(
    for expectations: [AsyncExpectation], inOrder: Bool = false, timeout: Duration,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard mayBlock(at: location) else { return }
    let wait: ExpectationWait = ExpectationWait(
      for: expectations, inOrder: inOrder, timeout: timeout, at: location)
    guard wait.begin() else { return }
    wait.signal.waitBlocking(timeout: timeout)
    wait.end(isCutShort: false)
  }
}

/// One wait for a list of expectations.
@available(Stillwater 1, *)
private final class ExpectationWait: Sendable {
  /// Sent once the verdict can no longer change.
  let signal: Signal = Signal()
  private let expectations: [AsyncExpectation]
  private let isOrdered: Bool
  private let timeout: Duration
  private let location: SourceLine
  private let caller: Blame = .callerSince(.current)
  private let unmetCount: Atomic<Int>
  /// One for each entry, since an expectation may be listed twice.
  private let tickets: [Int]

  init(
    for expectations: [AsyncExpectation], inOrder: Bool, timeout: Duration, at location: SourceLine
  ) {
    self.expectations = expectations
    isOrdered = inOrder
    self.timeout = timeout
    self.location = location
    unmetCount = Atomic(expectations.count)
    tickets = expectations.map { (_: AsyncExpectation) in takeTicket() }
  }

  /// Returns false, after a failure, if the wait has no meaning.
  func begin() -> Bool {
    guard !expectations.isEmpty else {
      let message: String = "There is nothing to wait for: pass at least one expectation."
      reportFailure(.misuse, message, at: location)
      return false
    }
    // A count below one was reported when the expectation was made.
    guard isValid(timeout: timeout, at: location), expectations.allSatisfy({ $0.count > 0 }) else {
      return false
    }
    for (expectation, ticket): (AsyncExpectation, Int) in zip(expectations, tickets) {
      expectation.addListener(ticket) { [self, isInverted = expectation.isInverted] in
        let isLast: Bool = unmetCount.subtract(1, ordering: .acquiringAndReleasing).newValue == 0
        if isLast || isInverted { signal.send() }
      }
    }
    return true
  }

  /// A wait that was cut short fails for what has happened, but not for what has not.
  func end(isCutShort: Bool) {
    for (expectation, ticket): (AsyncExpectation, Int) in zip(expectations, tickets) {
      expectation.removeListener(ticket)
    }
    guard let message: String = forbidden() ?? (isCutShort ? nil : unmet()) ?? disorder() else {
      return
    }
    reportFailure(.assertion, message, at: location, blaming: caller)
  }

  private func forbidden() -> String? {
    for expectation: AsyncExpectation in expectations where expectation.isInverted {
      guard let place: SourceLine = expectation.completion?.location else { continue }
      return "\(expectation.name) is inverted and must not happen, but was fulfilled at \(place)."
    }
    return nil
  }

  private func unmet() -> String? {
    var names: [String] = []
    for expectation: AsyncExpectation in expectations where !expectation.isInverted {
      let total: Int = expectation.fulfilmentCount
      guard total < expectation.count else { continue }
      let progress: String = " (fulfilled \(total) of \(expectation.count) times)"
      names.append(expectation.name + (expectation.count > 1 ? progress : ""))
    }
    guard !names.isEmpty else { return nil }
    return "Timed out after \(format(timeout)) waiting for \(names.joined(separator: ", "))."
  }

  private func disorder() -> String? {
    guard isOrdered else { return nil }
    let met: [(name: String, ticket: Int)] = expectations.compactMap { (each: AsyncExpectation) in
      each.completion.map { (completion: AsyncExpectation.Completion) in
        (each.name, completion.ticket)
      }
    }
    let actual: [(name: String, ticket: Int)] = met.sorted { $0.ticket < $1.ticket }
    guard actual.map(\.ticket) != met.map(\.ticket) else { return nil }
    return """
      Expected the order \(met.map(\.name).joined(separator: ", ")), but they were fulfilled in \
      the order \(actual.map(\.name).joined(separator: ", ")).
      """
  }
}
