import Synchronization

/// A function that records its calls, and answers as it is told to. Any thread may use it.
///
/// Call it as `spy(1)`, or pass `spy.callAsFunction` as a callback. Several arguments are a tuple.
/// A `name`, if you give one, stands for the spy in failures and traces.
@available(Stillwater 1, *)
public final class Spy<Arguments, Output>: CallRecorder<Arguments> {
  private typealias Answer = @Sendable (Arguments) -> Output

  @exclusivity(unchecked) private var answer: Answer

  /// Makes a spy that answers by calling `answer`, which may be the real function.
  public init(
    _ name: String? = nil,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    calling answer: @escaping @Sendable (Arguments) -> Output
  ) {
    self.answer = answer
    super.init(name: name, origin: SourceLine(fileID: fileID, filePath: filePath, line: line))
  }

  /// Makes a spy that returns nothing.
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

  /// Records a call, and answers it.
  public func callAsFunction(_ arguments: Arguments) -> Output {
    // The hottest path of the doubles, so it makes no closure that it can do without.
    lock()
    record(arguments)
    let answer: Answer = self.answer
    unlock()
    if Timeline.isTraceWanted { traceCall(arguments) }
    return (consume answer)(arguments)
  }

  /// Records a call that has no arguments, and answers it.
  public func callAsFunction() -> Output where Arguments == Void {
    self(())
  }

  /// From now on, answers by calling `answer`.
  public func stub(calling answer: @escaping @Sendable (Arguments) -> Output) {
    replace(with: answer) { (new: inout Answer) in swap(&self.answer, &new) }
  }

  /// From now on, returns `first`, then each of `rest`, and then the last value for ever.
  public func stub(returning first: Output, then rest: Output...) {
    let script: Script<Output> = Script(first, then: rest)
    stub { (_: Arguments) in script.next() }
  }
}

@available(Stillwater 1, *)
extension Spy: @unchecked Sendable where Arguments: Sendable, Output: Sendable {}
