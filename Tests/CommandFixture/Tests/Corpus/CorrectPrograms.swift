import CLockFree
import Foundation
import Synchronization
import Testing

private struct Guarded<Value: ~Copyable>: ~Copyable, @unchecked Sendable {
  private final class Storage {
    let lock = NSLock()
    var value: Value

    init(_ value: consuming Value) { self.value = value }
  }

  private let storage: Storage

  init(_ value: consuming Value) { storage = Storage(value) }

  borrowing func withLock<Result>(_ body: (inout Value) -> Result) -> Result {
    storage.lock.lock()
    defer { storage.lock.unlock() }
    return body(&storage.value)
  }
}

/// Programs that look like races or hangs to an instrumented build, and are none.
extension Twin {
  @Test func memoryThatIsFreedAndUsedAgain() {
    DispatchQueue.concurrentPerform(iterations: 4) { index in
      #expect(sum_in_scratch_buffer(Int32(index)) == 2 * index)
    }
  }

  @Test func partsOfAValueWithLocksOfTheirOwn() {
    struct Parts {
      var first = 0
      var second = 0
      var lock = pthread_mutex_t()
    }
    nonisolated(unsafe) let parts = UnsafeMutablePointer<Parts>.allocate(capacity: 1)
    parts.initialize(to: Parts())
    defer { parts.deallocate() }
    let addToSecond: @Sendable () -> Void = {
      pthread_mutex_lock(&parts.pointee.lock)
      parts.pointee.second += 1
      pthread_mutex_unlock(&parts.pointee.lock)
    }
    together({ parts.pointee.first += 1 }, addToSecond, addToSecond)
    #expect(parts.pointee.first == 1 && parts.pointee.second == 2)
  }

  @Test func aReferenceInAValueThatCannotBeCopied() {
    let guarded = Guarded(0)
    DispatchQueue.concurrentPerform(iterations: 3) { _ in guarded.withLock { $0 += 1 } }
    #expect(guarded.withLock { $0 } == 3)
  }

  @Test func aSpinThatWaitsForATimer() {
    let isReady = Atomic(false)
    together(
      { while !isReady.load(ordering: .acquiring) {} },
      {
        Thread.sleep(forTimeInterval: 3_600)
        isReady.store(true, ordering: .releasing)
      })
    let wasSet = isReady.load(ordering: .relaxed)
    #expect(wasSet)
  }

  @Test func aSpinThatGivesUp() {
    let isReady = Atomic(false)
    let hasGivenUp = DispatchSemaphore(value: 0)
    together(
      {
        var tries = 0
        while tries < 500 && !isReady.load(ordering: .acquiring) { tries += 1 }
        #expect(tries == 500)
        hasGivenUp.signal()
      },
      {
        #expect(hasGivenUp.wait(timeout: .now() + 1) == .success)
        isReady.store(true, ordering: .releasing)
      })
  }

  @Test func aTryOfAMutexThatIsHeld() {
    let count = Mutex(0)
    together(
      { count.withLock { $0 += 1 } },
      { while count.withLockIfAvailable({ $0 += 1 }) == nil { sched_yield() } })
    #expect(count.withLock { $0 } == 2)
  }
}
