import Synchronization

/// A first-in-first-out line of items that tasks wait for. Each item goes to one of them.
@available(Stillwater 1, *)
final class Mailbox<Item: Sendable>: Sendable {
  /// Guarded by the mailbox's lock.
  private final class Taker: @unchecked Sendable {
    let signal: Signal = Signal()
    var item: Item?
  }

  private struct State {
    var items: ArraySlice<Item?> = []
    var takers: [Taker] = []

    mutating func takeFirst() -> Item? {
      guard !items.isEmpty else { return nil }
      // A slice would keep the item alive after dropping it.
      let item: Item? = items[items.startIndex].take()
      items.removeFirst()
      return item
    }
  }

  private let state: Mutex<State> = Mutex(State())

  func put(_ item: Item) {
    let taker: Taker? = state.withLock { (state: inout State) in
      guard !state.takers.isEmpty else {
        state.items.append(item)
        return nil
      }
      state.takers[0].item = item
      return state.takers.removeFirst()
    }
    taker?.signal.send()
  }

  /// Returns `nil` if time is up or the task is cancelled, and then has taken nothing.
  func take(within timeout: Duration, isolation: isolated (any Actor)? = #isolation) async -> Item?
  {
    let taker: Taker = Taker()
    let ready: Item? = state.withLock { (state: inout State) in
      if state.items.isEmpty { state.takers.append(taker) }
      return state.takeFirst()
    }
    if let ready { return ready }
    await taker.signal.wait(timeout: timeout)
    return state.withLock { (state: inout State) in
      state.takers.removeAll { (other: Taker) in other === taker }
      return taker.item
    }
  }

  func removeAll(where isStale: (Item) -> Bool) {
    // The old items are returned, so that they are released outside the lock.
    _ = state.withLock { (state: inout State) -> ArraySlice<Item?> in
      let old: ArraySlice<Item?> = state.items
      state.items = old.filter { (item: Item?) in item.map(isStale) == false }[...]
      return old
    }
  }
}
