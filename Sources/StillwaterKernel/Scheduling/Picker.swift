import StillwaterSearch

/// Keeps the agents that are ready, puts each decision about them to the strategy, and records its picks.
///
/// It changes no agent's state. A search asks only at some points, and a replay at all. So where the
/// answer at a point is to go on, nothing may change that a later decision could depend on.
package final class Picker {
  /// A pick that is further than this from both ends of the list leaves its place to the newest agent,
  /// because closing the gap would take time in the length of the list.
  private static let orderedReach: Int = 128

  package private(set) var recorder: ScheduleRecorder = ScheduleRecorder()
  package private(set) var decisionCount: Int = 0

  /// Set while the program has asked for its tasks to run one at a time, in order. Other agents still race with them.
  package var keepsTasksInOrder: Bool = false

  /// Exactly the agents that are ready or approaching.
  var ready: ReadyList = ReadyList()
  /// Where the agent is that ran last. It names the decisions between two steps.
  var gap: Moment = Moment(agent: .root, site: Moment.insideJob)
  /// Whether a pick has gone against the default since the last step began.
  var wasForced: Bool = false

  private var strategy: any SearchStrategy
  private var cancellable: [any CancellableWork] = []
  /// What a point has picked already.
  private var chosenAgent: Agent?
  private var chosenCancellation: (any CancellableWork)?

  init(strategy: any SearchStrategy) {
    self.strategy = strategy
  }

  /// Whether a strategy could do anything at a point but let the agent go on.
  package var hasAlternatives: Bool { ready.count > 0 || !cancellable.isEmpty }

  var hasChosen: Bool { chosenAgent != nil || chosenCancellation != nil }

  /// Lets the strategy cancel `work` before any later step.
  package func allowCancelling(_ work: any CancellableWork) {
    cancellable.removeAll { $0 === work }
    cancellable.append(work)
  }

  package func mayCancel(_ agent: Agent) -> Bool { cancellable.contains { $0.isAimed(at: agent) } }

  /// Has a ready agent go next, unless a point has picked another.
  package func favour(_ agent: Agent) {
    if !hasChosen { chosenAgent = agent }
  }

  /// Frees the room that was kept for ready agents, in a run that will take no more steps.
  package func freeSpareStorage() { ready.freeStorageIfEmpty() }

  /// Asks for a number below `count`. `agent` is the one that is running, if any.
  package func pick(
    _ kind: Decision.Kind, below count: Int, for agent: Agent?, suggesting suggestion: Int? = nil
  ) -> Int {
    agent?.moment.pickCount &+= 1
    if kind == .value { agent?.valueCount &+= 1 }
    if let agent { gap = agent.moment } else { gap.gapCount &+= 1 }
    // A choice has a row of its own in a trace, so it does not make the next step a forced one.
    let wasForced = wasForced
    defer { self.wasForced = wasForced }
    return ask(kind, count, at: gap, ordinal: agent?.valueCount ?? 0, suggestion: suggestion)
  }

  /// The same for a liberty that the system may take. It shifts no other decision's name.
  package func pickLiberty(below count: Int, for agent: Agent) -> Int {
    agent.libertyCount &+= 1
    let wasForced = wasForced
    defer { self.wasForced = wasForced }
    return ask(.liberty, count, at: agent.moment, ordinal: agent.libertyCount)
  }

  /// Whether the fault called `name` strikes the agent now. It shifts no other decision's name either.
  package func pickFault(_ name: StableID, for agent: Agent) -> Bool {
    agent.faultCount &+= 1
    let wasForced = wasForced
    defer { self.wasForced = wasForced }
    var option = Option(agent)
    option.code = name
    return withUnsafePointer(to: option) {
      ask(.fault, 2, Options(start: $0, count: 1), at: agent.moment, ordinal: agent.faultCount) == 1
    }
  }

  /// Whether an agent is held up, at a point or as it is picked.
  package func pickPause(of agent: Agent, at point: Point?) -> Bool {
    var option = Option(agent)
    if let point { (option.moment, option.code) = (point.moment(after: agent.moment), point.code) }
    return withUnsafePointer(to: option) {
      ask(.pause, 2, Options(start: $0, count: 1), at: option.moment, point) == 1
    }
  }

  // MARK: - At a point
  //
  // Where the answer is yes, the caller must have the scheduler `interrupt` the agent.

  /// Whether a task is cancelled now.
  package func pickCancellation(at point: Point, of agent: Agent) -> Bool {
    guard !cancellable.isEmpty else { return false }
    chosenCancellation = pickCancellation(at: point.moment(after: agent.moment), point: point)
    return chosenCancellation != nil
  }

  /// Whether a ready agent goes ahead of this one.
  package func pickRival(at point: Point, of agent: Agent, using footprint: Footprint?) -> Bool {
    guard ready.count > 0 else { return false }
    var own = Option(agent)
    (own.moment, own.footprint, own.code) = (
      point.moment(after: agent.moment), footprint, point.code
    )
    let pick = ready.withOptions(after: own) {
      ask(.interruption, $0.count, $0, at: own.moment, point)
    }
    guard pick > 0, !(isInLine(agent) && isInLine(ready.agents[pick - 1])) else { return false }
    chosenAgent = ready.agents[firstInLine(for: pick - 1)]
    return true
  }

  /// Whether the next timer overtakes the work that is ready. With no point, it asks between steps.
  package func pickDrift(at point: Point?, of agent: Agent?) -> Bool {
    ask(.drift, 2, at: point?.moment(after: agent?.moment ?? gap) ?? gap, point) == 1
  }

  // MARK: - For the scheduler

  func fallBackToDefaults() {
    (strategy, cancellable, chosenAgent, chosenCancellation) = (Replay(), [], nil, nil)
  }

  /// The first question between two steps.
  func takeCancellation() -> (any CancellableWork)? {
    gap.gapCount &+= 1
    guard !cancellable.isEmpty && !hasChosen else { return chosenCancellation.take() }
    return pickCancellation(at: gap, point: nil)
  }

  /// Removes the agent that goes next from the list.
  func takeAgent() -> Agent? {
    guard ready.count > 0 else { return nil }
    let index = chosenAgent.take().flatMap(ready.index) ?? pickIndex()
    let agent = ready.take(at: index, keepingOrderWithin: Self.orderedReach)
    agent.moment.pickCount &+= 1
    return agent
  }

  /// Whether an agent of higher priority gets to an actor before `agent`, which was admitted earlier.
  func pickOvertaking(of agent: Agent) -> Bool { ask(.priority, 2, at: agent.moment) == 1 }

  private func pickIndex() -> Int {
    guard ready.count > 1 else { return 0 }
    let moment = ready.agents[0].moment
    return firstInLine(for: ready.options.withBuffer { ask(.step, $0.count, $0, at: moment) })
  }

  /// Only a task can be cancelled, which is how the kernel knows one.
  private func isInLine(_ agent: Agent) -> Bool {
    keepsTasksInOrder && agent.work is any CancellableWork
  }

  private func firstInLine(for index: Int) -> Int {
    guard keepsTasksInOrder, isInLine(ready.agents[index]) else { return index }
    return (0...index).first { isInLine(ready.agents[$0]) } ?? index
  }

  /// One decision for each task that may still be cancelled, until one is.
  private func pickCancellation(at moment: Moment, point: Point?) -> (any CancellableWork)? {
    cancellable.removeAll(where: \.isFinished)
    let index = cancellable.firstIndex { target in
      withUnsafePointer(to: Option(target.agent)) {
        ask(.cancellation, 2, Options(start: $0, count: 1), at: moment, point) == 1
      }
    }
    return index.map { cancellable.remove(at: $0) }
  }

  private func ask(
    _ kind: Decision.Kind, _ count: Int, _ options: Options = Options(start: nil, count: 0),
    at moment: Moment, _ point: Point? = nil, ordinal: Int32 = 0, suggestion: Int? = nil
  ) -> Int {
    var decision = Decision(kind, count: count, options: options, at: moment)
    (decision.point, decision.ordinal, decision.suggestion) = (point, ordinal, suggestion)
    decisionCount += 1
    let pick = strategy.pick(decision)
    guard pick != 0 else { return 0 }
    recorder.record(pick, at: decision)
    wasForced = true
    return pick
  }
}
