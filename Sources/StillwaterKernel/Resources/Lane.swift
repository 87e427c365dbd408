import StillwaterSearch

/// A queue or an actor: a first-in-first-out lock that agents pass through on their way to ready.
///
/// An agent holds its lane, and every lane that this targets, from the moment that it is admitted
/// until its step ends. So a serial lane offers the scheduler only its head, and offers nothing
/// while that head is parked.
package final class Lane: Resource {
  package enum Kind {
    /// The main queue, which is also the main actor.
    case main
    /// Serial, and ordered by priority before arrival.
    case actor
    case serialQueue
    /// Admits many agents at once, or one barrier.
    case concurrentQueue
    /// Orders nothing, and ignores barriers.
    case globalQueue

    package var isSerial: Bool { self != .concurrentQueue && self != .globalQueue }
  }

  package let kind: Kind
  /// The real actor or queue that the lane stands for, if any. It means nothing to the kernel.
  package let counterpart: UnsafeMutableRawPointer?
  package private(set) var target: Lane?
  package private(set) var isSuspended: Bool = false

  /// Called each time that an agent has to wait here.
  package var onQueue: (() -> Void)?

  /// An agent that left this lane for another, with the ticket of that hop. See `Scheduler.approach`.
  var departure: (agent: Agent, ticket: Int)?
  var dueTimers: DueTimers?
  /// The number that the blocks of a serial lane share.
  var blockNumber: Int?

  private unowned(unsafe) let scheduler: Scheduler
  /// How many agents have been admitted. It is one whenever there is a `holder`.
  private var holderCount: Int = 0
  private var hasBeenJoined: Bool = false
  private var line: Deque<Agent> = Deque()
  /// Agents that were admitted just before the lane was suspended.
  private var stalled: [Agent] = []
  /// A new target, which takes effect when no agent holds the old one through this lane.
  private var nextTarget: Lane??

  package init(
    _ kind: Kind, counterpart: UnsafeMutableRawPointer? = nil, in scheduler: Scheduler,
    named label: Label
  ) {
    (self.kind, self.counterpart, self.scheduler) = (kind, counterpart, scheduler)
    super.init(named: label, in: scheduler)
  }

  /// The agents that wait here, oldest first.
  package var waiting: [Agent] { stalled + line.elements }

  /// Whether blocks that are due at this instant have yet to get here.
  package var hasDueBlocks: Bool { dueTimers != nil }
  package var hasWaiting: Bool { !line.isEmpty }

  /// This lane, and then each that it targets.
  package var chain: some Sequence<Lane> { sequence(first: self, next: \.target) }

  package func retarget(to lane: Lane?) {
    if lane !== target && hasBeenJoined { scheduler.events.detail(.unknownUse) }
    nextTarget = holderCount > 0 ? .some(lane) : .none
    if holderCount == 0 { target = lane }
  }

  package func setSuspended(_ isSuspended: Bool) {
    if isSuspended != self.isSuspended { scheduler.events.detail(.unknownUse) }
    self.isSuspended = isSuspended
    guard !isSuspended else { return }
    for agent in stalled {
      scheduler.offer(agent)
    }
    stalled = []
    admitWaiting(keepingPlace: false)
  }

  func footprint(for access: Access) -> Footprint {
    Footprint(id, kind.isSerial ? .exclusive : access)
  }

  /// A queue runs its blocks in the order that they joined it. On an actor, it also matters who is there
  /// at the moment that a job arrives, begins or ends.
  func announceUse() {
    if kind == .actor || kind == .main { scheduler.events.detail(.touch(.resource(id))) }
  }

  func submit(_ agent: Agent, atFront: Bool = false) {
    if kind == .globalQueue { return scheduler.offer(agent) }
    hasBeenJoined = true
    scheduler.events.detail(.touch(.line(id), isExclusive(agent) ? .exclusive : .shared))
    announceUse()
    if line.isEmpty && canAdmit(agent) { return admit(agent, keepingPlace: atFront) }
    scheduler.queue(agent, on: self)
    if atFront {
      line.insert(agent, at: 0)
    } else if kind == .actor {
      line.insert(agent, afterLast: { $0.pending.priority >= agent.pending.priority })
    } else {
      line.append(agent)
    }
    admitWaiting(keepingPlace: atFront)
    onQueue?()
  }

  /// Ends one agent's hold on this lane and its targets.
  func release(afterSync: Bool = false) {
    let heldTarget = target
    releaseOwnHold(afterSync: afterSync)
    heldTarget?.release(afterSync: afterSync)
  }

  private func releaseOwnHold(afterSync: Bool = false) {
    if kind == .globalQueue { return }
    scheduler.check(holderCount > 0, "a lane that nobody holds was released")
    announceUse()
    // Whether the next block has come by now decides its place on the target.
    if target != nil { scheduler.events.detail(.touch(.line(id))) }
    holderCount -= 1
    holder = nil
    let heldTarget = target
    if let nextTarget { retarget(to: nextTarget) }
    // A real queue keeps its place on its target for as long as one thread goes on draining it.
    let changesThread = afterSync || line.first?.pending.kind == .enter
    admitWaiting(keepingPlace: heldTarget === target && !changesThread)
  }

  /// Admits an approaching agent ahead of those that were posted after it set out.
  ///
  /// Returns false if it must queue. Only actors are approached, and they have no target.
  func admitAhead(_ agent: Agent) -> Bool {
    // An actor is suspended while a job in its real mailbox has yet to run, and nobody may have it then.
    guard !isSuspended else { return false }
    announceUse()
    if let holder {
      guard hasYetToBegin(holder), holder.ticket > agent.ticket else { return false }
      // Where priorities differ, the holder need not be the agent that has waited longest.
      let isOrderOfArrival = holder.pending.priority == agent.pending.priority
      guard isOrderOfArrival || !waiting.contains(where: { $0.ticket < agent.ticket }) else {
        return false
      }
      scheduler.displace(holder)
      putBack(holder)
    }
    holderCount = 1
    holder = agent
    return true
  }

  /// Whether an agent of higher priority has come since `agent` was admitted. For real, that one
  /// would go first unless `agent` had begun by then.
  func isOutranked(_ agent: Agent) -> Bool {
    kind == .actor && (line.first?.pending.priority ?? 0) > agent.pending.priority
  }

  /// Admits the first agent that waits in place of `agent`, which has not begun.
  func overtake(_ agent: Agent) {
    putBack(agent)
    release()
  }

  /// Keeps back an admitted agent if this lane, or one that it targets, has been suspended since.
  func stallIfSuspended(_ agent: Agent) -> Bool {
    guard isSuspended else { return target?.stallIfSuspended(agent) ?? false }
    scheduler.queue(agent, on: nil)
    stalled.append(agent)
    return true
  }

  /// Takes out an agent that has not begun here, however far along the chain of targets it has got.
  func remove(_ agent: Agent) {
    guard takeWaiting(where: { $0 === agent }).isEmpty else { return }
    target?.remove(agent)
    releaseOwnHold()
  }

  func takeWaiting(where isTaken: (Agent) -> Bool) -> [Agent] {
    let taken = waiting.filter(isTaken)
    stalled.removeAll(where: isTaken)
    for index in (0..<line.count).reversed() where isTaken(line[index]) {
      line.remove(at: index)
    }
    return taken
  }

  func transferHold(from old: Agent, to new: Agent) {
    if holder === old { holder = new }
    target?.transferHold(from: old, to: new)
  }

  /// A holder that is ready may also be parked in a step that it began here.
  private func hasYetToBegin(_ holder: Agent) -> Bool {
    guard holder.state == .ready, let lane = holder.pending.lane else { return false }
    return lane === self || lane.chain.contains { $0 === self }
  }

  private func putBack(_ agent: Agent) {
    scheduler.queue(agent, on: self)
    let outranks: (Agent) -> Bool = { $0.pending.priority > agent.pending.priority }
    line.insert(agent, at: kind == .actor ? line.elements.prefix(while: outranks).count : 0)
  }

  private func admitWaiting(keepingPlace: Bool) {
    var isFirst = true
    while let agent = line.first, canAdmit(agent) {
      line.remove(at: 0)
      admit(agent, keepingPlace: keepingPlace && isFirst)
      isFirst = false
    }
  }

  private func canAdmit(_ agent: Agent) -> Bool {
    !isSuspended && holder == nil && (holderCount == 0 || !isExclusive(agent))
  }

  private func admit(_ agent: Agent, keepingPlace: Bool) {
    if isExclusive(agent) { holder = agent }
    holderCount += 1
    if let target { target.submit(agent, atFront: keepingPlace) } else { scheduler.offer(agent) }
  }

  /// A barrier counts only on its own queue, and not on that queue's target.
  private func isExclusive(_ agent: Agent) -> Bool {
    kind.isSerial || (agent.pending.access == .exclusive && agent.pending.lane === self)
  }
}
