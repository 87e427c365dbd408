#if INTERPOSED
  import Dispatch
  import Synchronization

  typealias Block = @Sendable () throws -> Void

  private final class FirstError: Sendable {
    let value = Mutex<(any Error)?>(nil)
  }

  /// Runs each on a global queue, as a thread of its own, and waits for all. Throws the first error.
  func runOnThreads(_ blocks: [Block]) throws {
    let (group, first) = (DispatchGroup(), FirstError())
    for block in blocks {
      DispatchQueue.global().async(group: group) {
        do { try block() } catch { first.value.withLock { $0 = $0 ?? error } }
      }
    }
    group.wait()
    if let error = first.value.withLock({ $0 }) { throw error }
  }

  /// A variable with a lock of its own, so that each use is a point and none is a data race.
  final class Guarded<Value: Sendable>: Sendable {
    private let storage: Mutex<Value>

    init(_ value: Value) { storage = Mutex(value) }

    var value: Value {
      get { storage.withLock { $0 } }
      set { storage.withLock { $0 = newValue } }
    }

    @discardableResult
    func update<Result: Sendable>(_ body: (inout Value) -> Result) -> Result {
      storage.withLock { body(&$0) }
    }
  }

  /// A variable with nothing to guard it.
  final class Plain<Value>: @unchecked Sendable {
    var value: Value

    init(_ value: Value) { self.value = value }
  }
#endif
