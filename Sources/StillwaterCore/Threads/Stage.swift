import Dispatch
import Synchronization

/// Where runs execute, one at a time in the whole process.
///
/// A run may park a step that holds a real queue or actor. Two runs doing that side by side could
/// deadlock each other, so they take turns. A run that stalls or waits for real work loses its turn.
///
/// A search runs here too, as a task that prefers this executor, so that going from one run to the
/// next needs no other thread.
@available(Stillwater 1, *)
final class Stage: TaskExecutor {
  enum Entry: @unchecked Sendable {
    case job(UnownedJob)
    case run(Run)
    /// A shift that stepped aside and wants the turn back.
    case returning(Shift, DispatchSemaphore)
  }

  private struct State {
    /// The run that the last job began. It goes first.
    var begun: Run?
    /// A queue in two stacks.
    var incoming: [Entry] = []
    var outgoing: [Entry] = []
    var holder: Shift?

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

  static let shared: Stage = Stage()

  private let state: Mutex<State> = Mutex(State())

  func enqueue(_ job: consuming ExecutorJob) {
    add(.job(UnownedJob(job)))
  }

  /// Runs `run` as soon as the job that calls this has suspended.
  func begin(_ run: Run) {
    // The watchdog may have taken the turn from the caller, just as its last run ended.
    let isNext: Bool = state.withLock { (state: inout State) in
      guard state.holder != nil, state.begun == nil else { return false }
      state.begun = run
      return true
    }
    if !isNext { add(.run(run)) }
  }

  /// What `shift` does next, or `nil` if it has lost its turn or nothing is waiting.
  func next(for shift: Shift) -> Entry? {
    state.withLock { (state: inout State) -> Entry? in
      guard state.holder === shift else { return nil }
      let entry: Entry? = state.pop()
      switch entry {
      case nil: state.holder = nil
      case .returning(let other, _): state.holder = other
      case .job, .run: break
      }
      return entry
    }
  }

  /// Lets others go on without `shift`.
  func takeTurn(from shift: Shift) {
    let successor: Shift? = state.withLock { (state: inout State) in
      guard state.holder === shift else { return nil }
      state.holder = state.isEmpty ? nil : Shift()
      return state.holder
    }
    successor?.start()
  }

  /// Blocks until `shift` has the turn again.
  func returnTurn(to shift: Shift) {
    let isGranted: DispatchSemaphore = DispatchSemaphore(value: 0)
    add(.returning(shift, isGranted))
    isGranted.wait()
  }

  private func add(_ entry: Entry) {
    let opener: Shift? = state.withLock { (state: inout State) in
      state.incoming.append(entry)
      guard state.holder == nil else { return nil }
      state.holder = Shift()
      return state.holder
    }
    opener?.start()
  }
}
