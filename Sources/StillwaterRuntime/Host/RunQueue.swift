import Dispatch
import Synchronization

/// Where runs execute, one at a time in the whole process.
///
/// A run may park a step that holds a real queue or actor. Two runs doing that side by side could
/// deadlock each other, so one `Baton` is valid at a time. That of a run which stalls, or waits for
/// real work, is revoked, and a new one serves the others.
///
/// A search runs here too, as a task that prefers this executor, so that going from one run to the
/// next needs no other thread.
@available(Stillwater 1, *)
package final class RunQueue: TaskExecutor {
  enum Entry: @unchecked Sendable {
    case job(UnownedJob)
    case run(Run)
    /// A baton that stepped aside, and is to be the valid one again.
    case returning(Baton, DispatchSemaphore)
  }

  private struct State {
    /// The run that the last job began. It goes first.
    var begun: Run?
    /// A queue in two stacks.
    var incoming: [Entry] = []
    var outgoing: [Entry] = []
    var validBaton: Baton?

    var isEmpty: Bool { begun == nil && incoming.isEmpty && outgoing.isEmpty }

    mutating func pop() -> Entry? {
      if let run: Run = begun {
        begun = nil
        return .run(run)
      }
      if outgoing.isEmpty {
        if incoming.count < 2 { return incoming.popLast() }
        outgoing = incoming.reversed()
        incoming = []
      }
      return outgoing.popLast()
    }
  }

  package static let shared: RunQueue = RunQueue()

  private let state: Mutex<State> = Mutex(State())

  package func enqueue(_ job: consuming ExecutorJob) {
    add(.job(UnownedJob(job)))
  }

  /// Runs `run` as soon as the job that calls this has suspended.
  func begin(_ run: Run) {
    // The watchdog may have revoked the caller's baton, just as its last run ended.
    let isNext: Bool = state.withLock { state in
      guard state.validBaton != nil, state.begun == nil else { return false }
      state.begun = run
      return true
    }
    if !isNext { add(.run(run)) }
  }

  /// What `baton` does next, or `nil` if it has been revoked or nothing is waiting.
  func next(for baton: Baton) -> Entry? {
    state.withLock { (state: inout State) -> Entry? in
      guard state.validBaton === baton else { return nil }
      let entry: Entry? = state.pop()
      switch entry {
      case nil: state.validBaton = nil
      case .returning(let other, _): state.validBaton = other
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

  /// Blocks until `baton` is the valid one again.
  func waitToReinstate(_ baton: Baton) {
    let isGranted: DispatchSemaphore = DispatchSemaphore(value: 0)
    add(.returning(baton, isGranted))
    isGranted.wait()
  }

  private func add(_ entry: Entry) {
    let opener: Baton? = state.withLock { state in
      state.incoming.append(entry)
      guard state.validBaton == nil else { return nil }
      state.validBaton = Baton()
      return state.validBaton
    }
    opener?.start()
  }
}
