// Shorthands for `stub(after:calling:)`.
@available(Stillwater 1, *)
extension AsyncSpy {
  /// Makes a spy that answers by calling `answer`, `delay` after each call.
  public convenience init(
    _ name: String? = nil, after delay: Duration = .zero,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    calling answer: @escaping @Sendable (Arguments) async throws -> Output
  ) {
    self.init(name, fileID: fileID, filePath: filePath, line: line)
    stub(after: delay, calling: answer)
  }

  /// Makes a spy that returns `first`, then each of `rest`, and then the last value for ever.
  public convenience init(
    _ name: String? = nil, returning first: Output, then rest: Output...,
    after delay: Duration = .zero,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    self.init(name, fileID: fileID, filePath: filePath, line: line)
    let script: Script<Output> = Script(first, then: rest)
    stub(after: delay) { (_: Arguments) in script.next() }
  }

  /// Makes a spy that throws `error`, `delay` after each call.
  public convenience init(
    _ name: String? = nil, throwing error: any Error, after delay: Duration = .zero,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    self.init(name, fileID: fileID, filePath: filePath, line: line)
    stub(throwing: error, after: delay)
  }

  /// From now on, returns `first`, then each of `rest`, and then the last value for ever.
  public func stub(returning first: Output, then rest: Output..., after delay: Duration = .zero) {
    let script: Script<Output> = Script(first, then: rest)
    stub(after: delay) { (_: Arguments) in script.next() }
  }

  /// From now on, throws `error`, `delay` after each call.
  public func stub(throwing error: any Error, after delay: Duration = .zero) {
    stub(after: delay) { (_: Arguments) in throw error }
  }

  /// From now on, returns or throws `first`, then each of `rest`, and then the last for ever.
  public func stub(
    with first: Result<Output, any Error>, then rest: Result<Output, any Error>...,
    after delay: Duration = .zero
  ) {
    let script: Script<Result<Output, any Error>> = Script(first, then: rest)
    stub(after: delay) { (_: Arguments) in try script.next().get() }
  }
}
