import StillwaterDispatch

/// Adds up a basket on a queue, and calls back with the total.
public struct PriceCalculator: Sendable {
  private let queue: any Dispatching

  /// Makes a calculator that works on `queue`.
  public init(queue: any Dispatching = AsyncQueue.global) {
    self.queue = queue
  }

  /// Calls `completion` on the queue, with the sum of `cents`.
  public func total(of cents: [Int], completion: @escaping @Sendable (Int) -> Void) {
    queue.dispatch { completion(cents.reduce(0, +)) }
  }
}
