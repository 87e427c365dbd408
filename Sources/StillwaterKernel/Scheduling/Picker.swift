import StillwaterSearch

/// Keeps the agents that are ready, and frames each question that a strategy is asked about them.
///
/// It changes no agent's state. A search asks only at some points, and a replay at all. So where the
/// answer at a point is to go on, nothing may change that a later decision could depend on.
package final class Picker {
  /// Exactly the agents that are ready or approaching.
  var ready: ReadyList = ReadyList()
  var decider: Decider
  /// Names the decisions between two steps.
  var gap: StableID = .root

  /// What a point has picked already.
  private var chosenAgent: Agent?
  private var chosenCancellation: (any CancellableWork)?
  private let orderedReach: Int

  init(strategy: any SearchStrategy, rules: ScheduleRules) {
    decider = Decider(strategy: strategy, version: rules.version)
    orderedReach = rules.orderedReach
  }

  package var chooser: Chooser { decider.chooser }
  /// Whether a strategy could do anything at a point but let the agent go on.
  package var hasAlternatives: Bool { ready.count > 0 || decider.mayCancel }
  var hasChosen: Bool { chosenAgent != nil || chosenCancellation != nil }

  /// Lets the strategy cancel `work` before any later step.
  package func allowCancelling(_ work: any CancellableWork) {
    decider.allowCancelling(work)
  }

  package func mayCancel(_ agent: Agent) -> Bool {
    decider.mayCancel(agent)
  }

  /// Tells the strategy what shared resource the current agent has used, or with `nil`, that it may
  /// have used any.
  package func noteUse(of footprint: Footprint?) {
    decider.noteUse(of: footprint)
  }

  /// Tells the strategy that the current agent has done something whose order others can see.
  package func noteEffect() {
    decider.noteEffect()
  }

  /// Has a ready agent go next, unless a point has picked another.
  package func favour(_ agent: Agent) {
    if !hasChosen { chosenAgent = agent }
  }

  // MARK: - At a point
  //
  // Where the answer is yes, the caller must have the scheduler `interrupt` the agent.

  /// Whether a task is cancelled now.
  package func pickCancellation(at point: Point, of agent: Agent) -> Bool {
    guard decider.mayCancel else { return false }
    chosenCancellation = decider.pickCancellation(at: point.moment(in: agent.job), point: point)
    return chosenCancellation != nil
  }

  /// Whether a ready agent goes ahead of this one.
  package func pickRival(at point: Point, of agent: Agent, using footprint: Footprint?) -> Bool {
    guard ready.count > 0 else { return false }
    var own: Option = Option(agent)
    own.footprint = footprint
    let pick: Int = ready.withOptions(after: own) {
      decider.pickAgent(from: $0, at: point.moment(in: agent.job), point: point)
    }
    if pick > 0 { chosenAgent = ready.agents[pick - 1] }
    return pick > 0
  }

  /// Whether the next timer overtakes the work that is ready. With no agent, it asks between steps.
  package func pickDrift(at point: Point?, of agent: Agent?) -> Bool {
    decider.pickDrift(at: point?.moment(in: agent?.job ?? .root) ?? gap, point: point)
  }

  // MARK: - For the scheduler

  func fallBackToDefaults() {
    decider.fallBackToDefaults()
    (chosenAgent, chosenCancellation) = (nil, nil)
  }

  func pickValue(count: Int, for agent: Agent?) -> Int {
    gap = (agent?.moment ?? gap).followed(by: .nextMoment)
    agent?.moment = gap
    return decider.pickValue(count: count, at: gap)
  }

  /// The first question between two steps.
  func takeCancellation() -> (any CancellableWork)? {
    gap = gap.followed(by: .gap)
    guard decider.mayCancel && !hasChosen else { return chosenCancellation.take() }
    return decider.pickCancellation(at: gap, point: nil)
  }

  /// Removes the agent that goes next from the list.
  func takeAgent() -> Agent? {
    guard ready.count > 0, !decider.hasDiverged else { return nil }
    let index: Int = chosenAgent.take().flatMap(ready.index) ?? pickIndex()
    guard !decider.hasDiverged else { return nil }
    let agent: Agent = ready.take(at: index, keepingOrderWithin: orderedReach)
    agent.moment = agent.moment.followed(by: .nextMoment)
    return agent
  }

  private func pickIndex() -> Int {
    guard ready.count > 1 else { return 0 }
    let moment: StableID = ready.agents[0].moment
    return ready.options.withBuffer { decider.pickAgent(from: $0, at: moment) }
  }
}
