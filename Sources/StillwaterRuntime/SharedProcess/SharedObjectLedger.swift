import CInterpose
import Synchronization

/// The permits that a run has taken from semaphores, and the times that it has suspended queues.
///
/// Other tests may share those objects, so a run that ends half way returns what it owes. A step that
/// the watchdog gave up on may still be running then. So this is safe on any thread, and it keeps
/// that step from returning anything a second time.
@available(Stillwater 1, *)
package final class SharedObjectLedger: Sendable {
  package enum Kind {
    case permit
    case suspension
  }

  private struct State: @unchecked Sendable {
    /// Each object is retained while it is in here. A balance may be below zero, as when a signal
    /// comes before its wait.
    var debts: [UnsafeMutableRawPointer: (kind: Kind, count: Int)] = [:]
    var hasReturnedAll: Bool = false

    /// Returns the new balance.
    mutating func add(_ change: Int, _ kind: Kind, of object: UnsafeMutableRawPointer) -> Int {
      let old = debts[object]
      if old == nil { stillwater_object_retain(object) }
      let count: Int = (old?.count ?? 0) + change
      debts[object] = (kind, count)
      return count
    }
  }

  private let state: Mutex<State> = Mutex(State())

  deinit {
    state.withLock { state in
      for object in state.debts.keys { stillwater_object_release(object) }
    }
  }

  var hasDebt: Bool { state.withLock { $0.debts.values.contains { $0.count > 0 } } }

  package func noteTaken(_ kind: Kind, from object: UnsafeMutableRawPointer) {
    state.withLock { state in
      if state.add(1, kind, of: object) > 0 && state.hasReturnedAll { Self.give(kind, to: object) }
    }
  }

  /// Returns false if this was returned on the run's behalf, so that the call must be dropped.
  package func noteReturning(_ kind: Kind, to object: UnsafeMutableRawPointer) -> Bool {
    state.withLock { $0.add(-1, kind, of: object) < 0 || !$0.hasReturnedAll }
  }

  /// The user's last reference to `object` is going.
  package func forget(_ object: UnsafeMutableRawPointer) {
    let wasKnown = state.withLock { $0.debts.removeValue(forKey: object) != nil }
    if wasKnown { stillwater_object_release(object) }
  }

  func returnAll() {
    state.withLock { state in
      state.hasReturnedAll = true
      for (object, debt) in state.debts where debt.count > 0 {
        for _ in 0..<debt.count { Self.give(debt.kind, to: object) }
      }
    }
  }

  private static func give(_ kind: Kind, to object: UnsafeMutableRawPointer) {
    switch kind {
    case .permit: stillwater_semaphore_signal(object)
    case .suspension: stillwater_object_resume(object)
    }
  }
}
