/// A handle on delayed work. Dropping it does not cancel the work.
public struct ScheduledWork: Sendable {
  private let onCancel: @Sendable () -> Void

  /// Makes a handle for a queue of your own. `onCancel` may be called more than once.
  public init(onCancel: @escaping @Sendable () -> Void) {
    self.onCancel = onCancel
  }

  /// Keeps the work from starting. Does nothing if it has started or was cancelled before.
  public func cancel() {
    onCancel()
  }
}
