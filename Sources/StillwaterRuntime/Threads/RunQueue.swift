import Dispatch
import StillwaterKernel
import Synchronization

/// Where runs execute, one at a time in the whole process.
///
/// A run may park a step that holds a real queue or actor. Two runs doing that side by side could
/// deadlock each other, so one `Baton` is valid at a time. That of a run which stalls, or waits for
/// real work, is revoked, and a new one serves the others.
///
/// A search runs here too, as a task that prefers this executor, so that going from one run to the
/// next needs no other thread. The search that has had the least time goes next, so a short one never
/// waits for a long one to end.
@available(Stillwater 1, *)
package final class RunQueue: TaskExecutor {
  enum Entry: @unchecked Sendable {
    case job(UnownedJob)
    case run(Run)
    /// A baton that stepped aside, and is to be the valid one again.
    case returning(Baton, DispatchSemaphore)
  }

  private struct State {
    /// By the time that each one's search has had.
    var runs: TimerHeap<Run> = TimerHeap()
    /// Returning batons whose runs hold something real. Any other run might only wait for them.
    var holders: [Entry] = []
    var others: ArraySlice<Entry> = []
    var validBaton: Baton?

    /// How many batons have stepped aside, and how many may. Each keeps a thread until it is the valid one again.
    var awayCount: Int = 0
    var awayLimit: Int = RunQueue.usualAwayLimit

    var mayBeginRun: Bool { runs.count > 0 && awayCount < awayLimit }
    var isEmpty: Bool { !mayBeginRun && holders.isEmpty && others.isEmpty }

    mutating func push(_ entry: Entry) {
      guard case .run(let run) = entry else { return others.append(entry) }
      runs.insert(run, deadline: run.settings.engineTime)
    }

    mutating func pop() -> Entry? {
      if !holders.isEmpty { return holders.removeFirst() }
      // Jobs go before runs, because a job is brief and may begin a run whose search has had less time.
      // The first run of a search need not wait for them, since no search can have had less than none.
      if mayBeginRun && (runs.firstDeadline == 0 || others.isEmpty) {
        return runs.popFirst().map(Entry.run)
      }
      return others.popFirst()
    }
  }

  package static let shared: RunQueue = RunQueue()
  /// How long a run that is not moving keeps others waiting.
  static let holdLimit: Duration = .seconds(1)
  private static let usualAwayLimit: Int = 32

  private let state: Mutex<State> = Mutex(State())

  var hasWaitingHolder: Bool { state.withLock { !$0.holders.isEmpty } }

  package func enqueue(_ job: consuming ExecutorJob) {
    add(.job(UnownedJob(job)))
  }

  /// Call it from a job of this executor. The run's turn comes once that job has suspended.
  func begin(_ run: Run) {
    add(.run(run))
  }

  /// What `baton` does next, or `nil` if it has been revoked or nothing is waiting.
  func next(for baton: Baton) -> Entry? {
    state.withLock { (state: inout State) -> Entry? in
      guard state.validBaton === baton else { return nil }
      let entry = state.pop()
      switch entry {
      case nil: state.validBaton = nil
      case .returning(let other, _):
        state.validBaton = other
        state.awayCount -= 1
      case .job, .run: break
      }
      return entry
    }
  }

  /// Lets others go on without `baton`.
  func revoke(_ baton: Baton) {
    let successor: Baton? = state.withLock { state in
      guard state.validBaton === baton else { return nil }
      state.validBaton = state.isEmpty ? nil : Baton()
      return state.validBaton
    }
    successor?.start()
  }

  /// Lets others go on during `wait`, and then blocks until `baton` is the valid one again.
  func stepAside(_ baton: Baton, asHolder isHolder: Bool, during wait: () -> Void) {
    state.withLock { $0.awayCount += 1 }
    revoke(baton)
    wait()
    state.withLock { $0.awayLimit = Self.usualAwayLimit }
    let isGranted = DispatchSemaphore(value: 0)
    add(.returning(baton, isGranted), asHolder: isHolder)
    isGranted.wait()
  }

  /// Call it now and then. The real work of the runs that are away may be waiting for one that has yet to begin.
  func admitMoreRuns() {
    let opener: Baton? = state.withLock { state in
      guard state.runs.count > 0, !state.mayBeginRun, state.validBaton == nil else { return nil }
      state.awayLimit = state.awayCount + state.awayCount / 10
      state.validBaton = Baton()
      return state.validBaton
    }
    opener?.start()
  }

  private func add(_ entry: Entry, asHolder isHolder: Bool = false) {
    let opener: Baton? = state.withLock { state in
      if isHolder { state.holders.append(entry) } else { state.push(entry) }
      guard state.validBaton == nil else { return nil }
      state.validBaton = Baton()
      return state.validBaton
    }
    opener?.start()
  }
}
