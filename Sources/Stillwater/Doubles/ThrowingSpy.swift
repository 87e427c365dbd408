/// A ``Spy`` for a function that throws.
@available(Stillwater 1, *)
public final class ThrowingSpy<Arguments, Output>: CallRecorder<Arguments> {
  private typealias Answer = @Sendable (Arguments) throws -> Output

  private var answer: Answer

  /// Makes a spy that answers by calling `answer`, which may be the real function.
  public init(
    _ name: String? = nil,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    calling answer: @escaping @Sendable (Arguments) throws -> Output
  ) {
    self.answer = answer
    super.init(name: name, origin: SourceLine(fileID: fileID, filePath: filePath, line: line))
  }

  /// Makes a spy that succeeds, and returns nothing.
  public convenience init(
    _ name: String? = nil,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) where Output == Void {
    self.init(name, fileID: fileID, filePath: filePath, line: line) { (_: Arguments) in }
  }

  /// Makes a spy that returns `first`, then each of `rest`, and then the last value for ever.
  public convenience init(
    _ name: String? = nil, returning first: Output, then rest: Output...,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let script: Script<Output> = Script(first, then: rest)
    self.init(name, fileID: fileID, filePath: filePath, line: line) { _ in script.next() }
  }

  /// Makes a spy that throws `error`.
  public convenience init(
    _ name: String? = nil, throwing error: any Error,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    self.init(name, fileID: fileID, filePath: filePath, line: line) { _ in throw error }
  }

  /// Records a call, and answers it.
  public func callAsFunction(_ arguments: Arguments) throws -> Output {
    let answer: Answer = locked { () -> Answer in
      record(arguments)
      return self.answer
    }
    traceCall(arguments)
    return try answer(arguments)
  }

  /// Records a call that has no arguments, and answers it.
  public func callAsFunction() throws -> Output where Arguments == Void {
    try self(())
  }

  /// From now on, answers by calling `answer`.
  public func stub(calling answer: @escaping @Sendable (Arguments) throws -> Output) {
    replace(with: answer) { (new: inout Answer) in swap(&self.answer, &new) }
  }

  /// From now on, returns `first`, then each of `rest`, and then the last value for ever.
  public func stub(returning first: Output, then rest: Output...) {
    let script: Script<Output> = Script(first, then: rest)
    stub { (_: Arguments) in script.next() }
  }

  /// From now on, throws `error`.
  public func stub(throwing error: any Error) {
    stub { (_: Arguments) in throw error }
  }

  /// From now on, returns or throws `first`, then each of `rest`, and then the last for ever.
  public func stub(
    with first: Result<Output, any Error>, then rest: Result<Output, any Error>...
  ) {
    let script: Script<Result<Output, any Error>> = Script(first, then: rest)
    stub { (_: Arguments) in try script.next().get() }
  }
}

@available(Stillwater 1, *)
extension ThrowingSpy: @unchecked Sendable where Arguments: Sendable, Output: Sendable {}
