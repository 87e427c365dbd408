import Foundation

/// Passes each block on to another queue, where it runs inside `wrap`.
@available(Stillwater 1, *)
final class ForwardingQueue: OperationQueue, @unchecked Sendable {
  typealias Wrapper = @Sendable (() -> Void) -> Void

  private let target: OperationQueue
  private let wrap: Wrapper

  init(to target: OperationQueue, wrap: @escaping Wrapper) {
    self.target = target
    self.wrap = wrap
    super.init()
  }

  override func addOperation(_ block: @escaping @Sendable () -> Void) {
    target.addOperation { [wrap] in wrap(block) }
  }

  override func addOperation(_ operation: Operation) {
    target.addOperation(operation)
  }
}
