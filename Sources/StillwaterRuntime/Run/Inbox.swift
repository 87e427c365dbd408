import Dispatch
import Synchronization

/// Something that another thread wants done on a run's timeline.
@available(Stillwater 1, *)
struct Arrival: @unchecked Sendable {
  enum Cause {
    /// A real thread woke or queued simulated work: an escape, unless `outside` is running.
    case realThread
    /// A task is back from a real actor's mailbox, or `outside` has finished.
    case expected
  }

  let cause: Cause
  /// The task that was woken, if any.
  let task: SimulatedTask?
  let deliver: () -> Void
}

/// The one way into a run from another thread. The run empties it when it is idle.
@available(Stillwater 1, *)
struct Inbox: ~Copyable, Sendable {
  private struct State {
    var arrivals: [Arrival] = []
    var doorbell: DispatchSemaphore?
  }

  private let state: Mutex<State> = Mutex(State())
  private let hasArrivals: Atomic<Bool> = Atomic(false)

  var isEmpty: Bool { !hasArrivals.load(ordering: .acquiring) }

  /// After the run has ended, an arrival is kept and never delivered.
  func post(_ arrival: Arrival) {
    withoutCapture {
      let doorbell = state.withLock { state in
        state.arrivals.append(arrival)
        hasArrivals.store(true, ordering: .releasing)
        return state.doorbell
      }
      doorbell?.signal()
    }
  }

  func holds(_ task: SimulatedTask) -> Bool {
    state.withLock { $0.arrivals.contains { $0.task === task } }
  }

  func take(where isWanted: (Arrival) -> Bool = { _ in true }) -> [Arrival] {
    state.withLock { state in
      let taken = state.arrivals.filter(isWanted)
      state.arrivals.removeAll(where: isWanted)
      hasArrivals.store(!state.arrivals.isEmpty, ordering: .releasing)
      return taken
    }
  }

  /// Waits in real time for a post. The first call returns at once, and any may return early.
  func wait(atMost limit: DispatchTimeInterval) {
    let doorbell = state.withLock { state in
      defer { state.doorbell = state.doorbell ?? DispatchSemaphore(value: 0) }
      return state.doorbell
    }
    _ = doorbell?.wait(timeout: .now() + limit)
  }
}
