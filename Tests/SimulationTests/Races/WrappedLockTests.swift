#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// As deep as the lock types of public libraries are in a debug build.
  private final class LockedBox<Value>: @unchecked Sendable {
    private let mutex = NSLock()
    private var value: Value

    init(_ value: Value) { self.value = value }

    func withLockedValue<Result>(_ body: (inout Value) -> Result) -> Result {
      withExtendedLifetime(self) {
        withLock { body(&value) }
      }
    }

    private func withLock<Result>(_ body: () -> Result) -> Result {
      lock()
      defer { mutex.unlock() }
      return body()
    }

    private func lock() { mutex.lock() }
  }

  @Suite struct WrappedLockTests {
    @Test(arguments: [true, false]) func aRaceAmidOtherLocksOfTheSameType(isBroken: Bool) async {
      let outcome = await Explorer(runs: 100).run { _ in
        let (seats, chores) = (LockedBox(1), LockedBox(0))
        let book: @Sendable () -> Void = {
          for _ in 0..<200 { chores.withLockedValue { $0 += 1 } }
          guard isBroken else { return seats.withLockedValue { $0 = max(0, $0 - 1) } }
          if seats.withLockedValue({ $0 > 0 }) { seats.withLockedValue { $0 -= 1 } }
        }
        together(book, book)
        if seats.withLockedValue({ $0 < 0 }) { throw Bug("overbooked") }
      }
      #expect(outcome.failure?.kind == (isBroken ? .threw : nil))
      #if DEBUG
        #expect(
          outcome.description.contains("at WrappedLockTests.swift:\(#line - 7)") == isBroken,
          "\(outcome)")
        #expect(!outcome.description.contains("LockedBox"), "\(outcome)")
      #endif
    }
  }
#endif
