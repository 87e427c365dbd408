/// A queue that runs work in the call, so that a test of callback code has nothing to wait for.
@available(Stillwater 1, *)
public struct ImmediateQueue: Dispatching {
  /// Makes a queue.
  public init() {}

  /// Runs `work` before returning.
  public func dispatch(_ work: @escaping @Sendable () -> Void) {
    work()
  }
}
