import Synchronization

@available(Stillwater 1, *)
extension AsyncSpy {
  /// One call of the spy, for the test to answer. Any thread may use it.
  public final class Call: Sendable {
    private struct State {
      var isPending: Bool = true
      var isCancelled: Bool = false
      var answeredAt: SourceLine?
    }

    /// What the spy was called with.
    public let arguments: Arguments

    private let owner: TestOwner
    private let describe: @Sendable (Arguments) -> String
    private let onEnd: @Sendable (_ wasCancelled: Bool) -> Void
    private let state: Mutex<State> = Mutex(State())
    private let result: Promise<Result<Output, any Error>> = Promise()

    init(
      arguments: Arguments, owner: TestOwner, describe: @escaping @Sendable (Arguments) -> String,
      onEnd: @escaping @Sendable (_ wasCancelled: Bool) -> Void
    ) {
      self.arguments = arguments
      self.owner = owner
      self.describe = describe
      self.onEnd = onEnd
    }

    /// Whether the caller was cancelled before the call was answered, and so has thrown.
    public var isCancelled: Bool {
      state.withLock { (state: inout State) in state.isCancelled }
    }

    /// Makes the call return `value`. It has no effect on a call that was cancelled.
    ///
    /// Answering a call twice fails the test.
    public func resume(
      returning value: Output,
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
    ) {
      resume(with: .success(value), at: SourceLine(fileID: fileID, filePath: filePath, line: line))
    }

    /// Makes a call that has no result return.
    public func resume(
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
    ) where Output == Void {
      resume(returning: (), fileID: fileID, filePath: filePath, line: line)
    }

    /// Makes the call throw `error`. It has no effect on a call that was cancelled.
    public func resume(
      throwing error: any Error,
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
    ) {
      resume(with: .failure(error), at: SourceLine(fileID: fileID, filePath: filePath, line: line))
    }

    var isPending: Bool {
      state.withLock { (state: inout State) in state.isPending }
    }

    /// Suspends the spy's caller.
    func answer(isolation: isolated (any Actor)? = #isolation) async throws -> Output {
      try await result.value(onCancel: cancel).get()
    }

    @Sendable func cancel() {
      end(with: .failure(CancellationError()), isCancellation: true)
    }

    func abandon(_ error: any Error) {
      end(with: .failure(error), isCancellation: false)
    }

    private func resume(with answer: Result<Output, any Error>, at location: SourceLine) {
      let earlier: SourceLine? = state.withLock { (state: inout State) in
        defer { state.answeredAt = state.answeredAt ?? location }
        return state.answeredAt
      }
      if let earlier {
        let message: String = """
          \(describe(arguments)) was answered twice: at \(earlier), and again at \(location). \
          Take the next call with `nextCall()`.
          """
        reportFailure(.assertion, message, at: location, blaming: .owner(owner))
        return
      }
      trace("answered \(describe(arguments))")
      end(with: answer, isCancellation: false)
    }

    private func end(with answer: Result<Output, any Error>, isCancellation: Bool) {
      let isFirst: Bool = state.withLock { (state: inout State) in
        guard state.isPending else { return false }
        state.isPending = false
        state.isCancelled = isCancellation
        return true
      }
      guard isFirst else { return }
      onEnd(isCancellation)
      result.resolve(answer)
    }
  }
}
