import Dispatch

package final class Counter: @unchecked Sendable {
  package private(set) var value: Int = 0

  package init() {}

  package func add(inParallel count: Int) {
    DispatchQueue.concurrentPerform(iterations: count) { _ in value += 1 }
  }
}
