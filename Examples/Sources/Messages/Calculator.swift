import Foundation

/// Counts the primes below `limit` on a global queue, and calls `completion` there.
public func countPrimes(below limit: Int, completion: @escaping @Sendable (Int) -> Void) {
  DispatchQueue.global().async {
    completion((2..<max(2, limit)).count(where: isPrime))
  }
}

private func isPrime(_ number: Int) -> Bool {
  !(2..<number).contains { (divisor: Int) in number.isMultiple(of: divisor) }
}

/// Works in the background, and answers on the main operation queue.
public struct Calculator: Sendable {
  private let queue: OperationQueue = OperationQueue()

  /// Makes a calculator.
  public init() {}

  /// Calls `completion` with the sum.
  public func add(_ left: Int, _ right: Int, completion: @escaping @Sendable (Int) -> Void) {
    queue.addOperation {
      let sum: Int = left + right
      OperationQueue.main.addOperation { completion(sum) }
    }
  }
}
