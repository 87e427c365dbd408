import Synchronization

/// The completion handler of one `waitForCallback`, which must be called exactly once.
@available(Stillwater 1, *)
final class Callback<Value: Sendable>: Sendable {
  private let timeout: Duration
  private let location: SourceLine
  private let owner: TestOwner = TestOwner()
  private let caller: Blame = .callerSince(.current)
  private let signal: Signal = Signal()
  private let firstValue: Mutex<Value?> = Mutex(nil)

  init(_ timeout: Duration, _ fileID: String, _ filePath: String, _ line: Int) throws {
    self.timeout = timeout
    location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard isValid(timeout: timeout, at: location) else { throw WaitFailure(location: location) }
  }

  @Sendable func call(_ value: Value) {
    let earlier: Value? = firstValue.withLock { (first: inout Value?) in
      defer { if first == nil { first = .some(value) } }
      return first
    }
    trace("called back with \(describe(arguments: value))")
    guard let earlier else { return signal.send() }
    let message: String = """
      The callback was called more than once: with \(describe(arguments: earlier)), and again with \
      \(describe(arguments: value)). If that is right, pass a `Spy` as the callback instead.
      """
    reportFailure(.assertion, message, at: location, blaming: .owner(owner))
  }

  func value(isolation: isolated (any Actor)? = #isolation) async throws -> Value {
    await signal.wait(timeout: timeout)
    return try conclude(isCutShort: Task.isCancelled)
  }

  func blockForValue() throws -> Value {
    guard mayBlock(at: location) else { throw WaitFailure(location: location) }
    signal.waitBlocking(timeout: timeout)
    return try conclude(isCutShort: false)
  }

  private func conclude(isCutShort: Bool) throws -> Value {
    if let value: Value = firstValue.withLock({ (first: inout Value?) in first }) { return value }
    if isCutShort { throw CancellationError() }
    let message: String = "Timed out after \(format(timeout)) waiting for the callback."
    reportFailure(.assertion, message, at: location, blaming: caller)
    throw WaitFailure(location: location)
  }
}
