import Dispatch

public final class Counter: @unchecked Sendable {
  public private(set) var value: Int = 0

  public init() {}

  public func add(inParallel count: Int) {
    DispatchQueue.concurrentPerform(iterations: count) { _ in value += 1 }
  }
}
