#if INTERPOSED
  import OSLog
  import Stillwater
  import TestSupport
  import Testing

  @Suite struct UnfairLockTests {
    private struct Bug: Error {}

    private final class Counter: @unchecked Sendable {
      private let count = OSAllocatedUnfairLock(initialState: 0)
      private var lock = os.os_unfair_lock()
      private var plainCount = 0

      var total: Int { count.withLock { $0 } + plainCount }

      func add(isAtomic: Bool) {
        guard !isAtomic else { return count.withLock { $0 += 1 } }
        let old = count.withLock { $0 }
        count.withLock { $0 = old + 1 }
      }

      func addUnderPlainLock(isAtomic: Bool) {
        os_unfair_lock_lock(&lock)
        let old = plainCount
        if !isAtomic {
          os_unfair_lock_unlock(&lock)
          os_unfair_lock_lock(&lock)
        }
        plainCount = old + 1
        os_unfair_lock_unlock(&lock)
      }
    }

    @Test(arguments: [true, false], [true, false]) func aSearchSwitchesAtIt(
      isPlain: Bool, isAtomic: Bool
    ) async {
      let outcome = await Explorer(runs: 300).run { _ in
        let counter = Counter()
        DispatchQueue.concurrentPerform(iterations: 2) { _ in
          isPlain ? counter.addUnderPlainLock(isAtomic: isAtomic) : counter.add(isAtomic: isAtomic)
        }
        if counter.total != 2 { throw Bug() }
      }
      #expect(outcome.failure?.kind == (isAtomic ? nil : .threw), "\(outcome)")
      #expect(outcome.failure?.trace.contains("Lock.swift") != true)
    }

    private static let misuses:
      [(message: String, commit: @Sendable (OSAllocatedUnfairLock<Void>) -> Void)] = [
        ("recursively", { lock in lock.withLock { lock.withLock {} } }),
        ("Unlock of an", { $0.unlock() }),
        ("unexpectedly not owned", { $0.precondition(.owner) }),
        ("unexpectedly owned", { lock in lock.withLock { lock.precondition(.notOwner) } }),
      ]

    @Test(arguments: misuses.indices) func aMisuseTrapsAtTheUsersLine(index: Int) async {
      let failure = await Explorer(.fifo).run { _ in
        Self.misuses[index].commit(OSAllocatedUnfairLock())
      }.failure
      let text = failure?.description ?? ""
      #expect(failure?.kind == .trapped && text.contains(Self.misuses[index].message), "\(text)")
      #expect(text.hasPrefix("UnfairLockTests.swift:"), "\(text)")
    }

    @Test func rightUsesDoNotTrapInARunOrOutsideOne() async {
      let use = { @Sendable () -> [Int?] in
        let lock = OSAllocatedUnfairLock(initialState: 1)
        lock.precondition(.notOwner)
        let inner = lock.withLock { _ in
          lock.precondition(.owner)
          return lock.withLockIfAvailable { $0 }
        }
        return [inner, lock.withLockIfAvailable { $0 }]
      }
      #expect(use() == [nil, 1])
      await simulate { _ in #expect(use() == [nil, 1]) }
    }
  }
#endif
