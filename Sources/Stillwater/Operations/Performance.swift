import StillwaterRuntime
import Synchronization

/// Makes the calls of one run on its subject, each from a task, and records when each began and what it gave.
@available(Stillwater 1, *)
final class Performance: Sendable {
  typealias Performer = @Sendable (_ call: Int) async -> CallResult

  struct Call: Sendable {
    /// An index of the `CallMenu`.
    let kind: Int
    let caller: String
    let begin: Int
    /// `nil` for a call that still waits.
    var outcome: (result: CallResult, end: Int)?
  }

  private struct State {
    var calls: [Call] = []
    var clock: Int = 0
    var tasks: [Task<Void, Never>] = []
    var busyCount: Int = 0
    var isOver: Bool = false
    var waiter: UnsafeContinuation<Void, Never>?
  }

  /// Calls that have all been waiting for this long, in virtual time, are taken to wait for ever.
  private static let patience: Duration = .seconds(100)

  private let menu: CallMenu
  private let state: Mutex<State> = Mutex(State())

  init(of menu: CallMenu) {
    self.menu = menu
  }

  /// In the order that they began.
  var calls: [Call] { state.withLock(\.calls) }

  /// A part whose calls never all return is the last.
  func perform(_ scenario: Scenario, on timeline: Timeline, by performer: @escaping Performer) async
  {
    for parts in [0..<1, Scenario.callers, Scenario.after..<Scenario.after + 1] {
      for part in parts where !scenario.parts[part].isEmpty {
        start(scenario.parts[part], as: Scenario.roles[part].name, on: timeline, by: performer)
      }
      guard await allReturn(on: timeline) else { break }
    }
    end(on: timeline)
  }

  /// Begins each call when the one before has returned, or waits for another, and nothing else is going on.
  func perform(oneAtATime calls: [Int], on timeline: Timeline, by performer: @escaping Performer)
    async
  {
    for call in calls {
      start([call], as: "caller", on: timeline, by: performer)
      _ = await allReturn(on: timeline)
      await timeline.settle(at: timeline.elapsed)
    }
    end(on: timeline)
  }

  private func start(
    _ kinds: [Int], as caller: String, on timeline: Timeline, by performer: @escaping Performer
  ) {
    state.withLock { $0.busyCount += 1 }
    let task = Task(name: caller) { [self] in
      timeline.takeCallerForThread()
      for (position, kind) in kinds.enumerated() {
        // Another caller may fit whole calls in between two of this one's.
        if position > 0 { await Task.yield() }
        guard let index = begin(kind, as: caller) else { return }
        if timeline.wantsTrace { timeline.note("calls \(menu.labels[kind])") }
        let result = await performer(kind)
        guard finish(index, with: result) else { return }
        if timeline.wantsTrace { timeline.note("\(menu.labels[kind]): \(result)") }
      }
      state.withLock { state in
        state.busyCount -= 1
        return state.busyCount == 0 ? state.waiter.take() : nil
      }?.resume()
    }
    state.withLock { $0.tasks.append(task) }
  }

  private func begin(_ kind: Int, as caller: String) -> Int? {
    state.withLock { state in
      guard !state.isOver else { return nil }
      state.clock += 1
      state.calls.append(Call(kind: kind, caller: caller, begin: state.clock))
      return state.calls.count - 1
    }
  }

  private func finish(_ index: Int, with result: CallResult) -> Bool {
    state.withLock { state in
      state.clock += 1
      if !state.isOver { state.calls[index].outcome = (result, state.clock) }
      return !state.isOver
    }
  }

  private func allReturn(on timeline: Timeline) async -> Bool {
    var lastSeen = -1
    while case (let busyCount, let clock) = state.withLock({ ($0.busyCount, $0.clock) }),
      busyCount > 0
    {
      guard exchange(&lastSeen, with: clock) != clock else { return false }
      let timeout = timeline.schedule(after: Self.patience) { [self] in
        state.withLock { $0.waiter.take() }?.resume()
      }
      await withUnsafeContinuation { waiter in
        let waits = state.withLock { state in
          if state.busyCount > 0 { state.waiter = waiter }
          return state.busyCount > 0
        }
        if !waits { waiter.resume() }
      }
      timeout.cancel()
    }
    return true
  }

  /// Whether a call is right to wait is decided by the check of the results, so it is no leak.
  private func end(on timeline: Timeline) {
    let (tasks, isAnyWaiting) = state.withLock { state in
      state.isOver = true
      return (exchange(&state.tasks, with: []), state.busyCount > 0)
    }
    guard isAnyWaiting else { return }
    timeline.allow(leftovers: .abandon)
    for task in tasks { task.cancel() }
  }
}
