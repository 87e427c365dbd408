import StillwaterSearch

/// Takes agents through their states, which nothing else changes.
///
/// An agent says what it is about to do, and then `next()` picks. The scheduler runs no work and
/// has no thread: its caller performs each step, and parks the thread of a step that has to wait.
package final class Scheduler {
  /// At this many scheduling points in a row the caller goes on by default. Then it goes behind the others.
  package static let yieldStreak: Int = 100

  package let clock: VirtualClock = VirtualClock()
  package let picker: Picker
  package var onStop: ((Stop) -> Void)?
  package var events: EventStream = EventStream()
  /// Is asked about each agent that is picked. One that it holds back is not ready until `releaseHeldBack()`.
  package var holdsBack: ((Agent) -> Bool)?
  package private(set) var heldBack: [Agent] = []
  package private(set) lazy var gate: BootGate = BootGate(in: self)

  /// The agent whose code is executing. It is `nil` between steps, and while that agent is parked.
  package private(set) var current: Agent?
  package private(set) var stepCount: Int = 0
  /// A hash of who has taken those steps, which tells whether two runs went the same way.
  package private(set) var course: StableID = .root
  package private(set) var isStopped: Bool = false
  /// The newest `Agent.ticket`.
  package private(set) var lastTicket: Int = 0

  /// Grows with each interruption, which only cuts one step in two.
  private var stepLimit: Int
  private var newestResource: ResourceID = 0
  private var bootBetweenSteps: Boot?
  private var genealogy: Genealogy = Genealogy()
  private var yields: Streak = Streak(limit: Scheduler.yieldStreak)

  package init(strategy: any SearchStrategy, stepLimit: Int) {
    self.stepLimit = stepLimit
    picker = Picker(strategy: strategy)
  }

  package var currentLane: Lane? { current?.lane }
  package var hasGuests: Bool { genealogy.guestCount > 0 }
  package var readyCount: Int { picker.ready.count }
  package var readyAgents: ArraySlice<Agent> { picker.ready.agents.elements }

  package func stop() {
    isStopped = true
  }

  /// Goes on after a stop, first in first out and unobserved, for at most `steps` more.
  package func restart(forSteps steps: Int) {
    picker.fallBackToDefaults()
    (isStopped, stepLimit) = (false, stepCount + steps)
    (events, onStop, holdsBack) = (EventStream(), nil, nil)
    releaseHeldBack()
  }

  /// Adds to the run's one stream of events.
  @inline(__always)
  package func announce(_ event: @autoclosure () -> Event) {
    events.trail?.append(event())
    events.log?.read(event())
    events.tracer?.read(event(), by: current)
  }

  // MARK: - New agents and resources

  /// The boot that an agent or a timer belongs to if it is made now.
  package var bootOfNewWork: Boot? { current.map(\.bootOfNewWork) ?? bootBetweenSteps }

  /// Gives the agents and timers that `body` makes to `boot`, or with `nil`, to the test.
  package func acting<Result>(for boot: Boot?, _ body: () -> Result) -> Result {
    let (agent, outer) = (current, bootOfNewWork)
    let set = { if let agent { agent.bootOfNewWork = $0 } else { self.bootBetweenSteps = $0 } }
    set(boot)
    defer { set(outer) }
    return body()
  }

  /// Makes a suspended agent, as a child of the current one.
  package func spawn(_ work: any Work, asGuest: Bool = false) -> Agent {
    let agent = asGuest ? spawnGuest() : spawnUnassigned()
    assign(work, to: agent)
    return agent
  }

  /// Makes an agent for work that cannot exist before its agent does. `assign` must follow.
  package func spawnUnassigned() -> Agent {
    let agent = genealogy.child(of: current)
    if let boot = bootOfNewWork, !agent.isGuest { (agent.boot, agent.bootOfNewWork) = (boot, boot) }
    return introduce(agent)
  }

  /// The same, for work that is not the run's own.
  package func spawnGuest() -> Agent {
    introduce(genealogy.guest())
  }

  package func assign(_ work: any Work, to agent: Agent) {
    agent.work = work
  }

  /// Makes a suspended agent that strategies take for `owner`, such as the timer of its sleep.
  package func spawn(_ work: (any Work)?, actingFor owner: Agent) -> Agent {
    let agent = genealogy.deputy(of: owner)
    agent.work = work
    return introduce(agent)
  }

  package func newResourceID() -> ResourceID {
    newestResource += 1
    return newestResource
  }

  /// Ends an agent whose work has finished outside any step of its own.
  package func finish(_ agent: Agent) {
    move(agent, to: .finished)
    (agent.work, agent.awaitedLane) = (nil, nil)
    agent.pending = .begin()
  }

  // MARK: - Posting

  /// Puts an agent in the order of its operation's lane, or makes it ready if there is none.
  package func post(_ agent: Agent, to operation: Operation = .begin()) {
    prepare(agent, for: operation)
    guard let lane = operation.lane else { return offer(agent) }
    lane.submit(agent)
  }

  /// Makes an agent the default pick, because it continues what has just run.
  package func postFirst(_ agent: Agent, to operation: Operation = .begin()) {
    prepare(agent, for: operation)
    move(agent, to: .ready)
    events.detail(.enable(agent.id))
    picker.ready.prepend(agent)
  }

  /// Posts a block, now or when the clock reaches `deadline`.
  package func postBlock(_ agent: Agent, to operation: Operation, at deadline: Int64 = 0) {
    if let lane = operation.lane, lane.kind.isSerial {
      agent.number = lane.blockNumber ?? agent.number
      lane.blockNumber = agent.number
    }
    guard deadline > clock.now else { return post(agent, to: operation) }
    // Blocks that are due together keep the order in which they were posted.
    if let lane = operation.lane, lane.kind != .globalQueue {
      events.detail(.touch(.line(lane.id)))
    }
    clock.add(DelayedPost(of: agent, to: operation, in: self), at: deadline)
  }

  /// Sends an agent towards an actor. It joins that actor's order only when it is picked.
  ///
  /// A real task that hops is enqueued by its own thread, which may be held up for any time just
  /// before. So a task that was posted later may reach the actor first, and both orders must be on
  /// offer. The exception is a task that leaves a serial lane. It is enqueued before it gives that
  /// lane up, so it has arrived by the time that the lane runs anything else, and two calls that
  /// leave one actor in order reach the next in that order. `source` is that lane.
  package func approach(_ agent: Agent, to operation: Operation, leaving source: Lane?) {
    prepare(agent, for: operation)
    move(agent, to: .approaching)
    events.detail(.enable(agent.id))
    // It may pass only those that are posted from now on.
    if let lane = operation.lane { events.detail(.touch(.line(lane.id), .shared)) }
    picker.ready.append(agent)
    guard let source else { return }
    completeDeparture(from: source)
    source.departure = (agent, agent.ticket)
  }

  // MARK: - Steps

  /// Picks an agent and makes it current. Returns `nil` if none is ready, or the run has stopped.
  package func next() -> Agent? {
    check(current == nil, "an agent was picked while another was running")
    guard !isStopped, let agent = pick() else { return nil }
    guard !isStopped else { return putBack(agent) }
    stepCount += 1
    course = course.followed(by: agent.id)
    if stepCount > stepLimit {
      stop(with: .outOfSteps(next: agent))
    } else {
      events.tracer?.read(.pick(isForced: picker.wasForced), by: agent)
    }
    picker.wasForced = false
    guard !isStopped else { return putBack(agent) }
    makeCurrent(agent)
    return agent
  }

  /// Ends the current step, and lets go of its lane.
  package func endStep(isLast: Bool) {
    guard let agent = current else { return check(false, "no step was there to end") }
    leaveLane()
    announce(.endStep)
    current = nil
    guard agent.state == .running else { return }
    if isLast { finish(agent) } else { move(agent, to: .suspended) }
  }

  /// Fires the timers that are due at this instant, in the order that they were set.
  package func fireDueTimers() {
    while let timer = clock.popDue() {
      timer.fire(inPlace: !picker.hasAlternatives && !clock.hasDueTimer)
    }
  }

  package func releaseHeldBack() {
    for agent in exchange(&heldBack, with: []) { picker.ready.append(agent) }
  }

  // MARK: - In the middle of a step
  //
  // A call that may wait returns the current agent if it is now parked. Its thread must then wait until
  // `next()` picks it. Between steps there is nobody to park, so they return `nil`.

  /// The agent that a blocking call would park, which is nearly always the current one.
  ///
  /// A task may have been handed over already, while an executor of the user's that ran it goes on
  /// and blocks. An agent can be in only one place, so the rest of that step gets its own.
  package func agentToPark() -> Agent? {
    guard let agent = current, agent.state != .running else { return current }
    let rest = spawn(agent.work, actingFor: agent)
    move(rest, to: .running)
    announce(.run(agent: rest.id, job: 0))
    for lane in agent.heldLanes {
      _ = agent.popLane()
      rest.push(lane)
      lane.transferHold(from: agent, to: rest)
    }
    current = rest
    return rest
  }

  /// Lets any ready agent go first. By default the caller goes on, unless it keeps asking.
  package func yield() -> Agent? {
    guard let agent = parkCurrent() else { return nil }
    if yields.mustGiveWay() { post(agent, to: .proceed) } else { postFirst(agent, to: .proceed) }
    return agent
  }

  /// Takes a lane until `leaveLane()`. If the lane admits the agent at once, it stays current.
  package func enter(_ lane: Lane, access: Access) -> Agent? {
    guard let agent = parkCurrent() else { return nil }
    post(agent, to: .enter(lane, access: access))
    guard agent.state == .ready else { return checkingForCycle(agent) }
    withdraw(agent)
    makeCurrent(agent)
    return nil
  }

  package func leaveLane(afterSync: Bool = false) {
    guard let lane = current?.popLane() else { return }
    if events.trail != nil {
      for held in lane.chain where held.kind != .globalQueue { announce(.leaveLane(held.id)) }
    }
    lane.release(afterSync: afterSync)
  }

  /// Blocks the current agent until it is woken from `list`, or the clock reaches `deadline`.
  package func block(in list: WaitList?, until deadline: Int64) -> Agent? {
    guard let agent = parkCurrent() else { return nil }
    agent.pending = .wait(in: list)
    agent.hasTimedOut = false
    move(agent, to: .blocked)
    list?.line.append(agent)
    if deadline <= VirtualClock.endOfTime {
      let timeout = Alarm { [unowned self, unowned agent] in
        agent.hasTimedOut = true
        wake(agent)
      }
      agent.timeout = timeout
      clock.add(timeout, at: deadline)
    }
    return checkingForCycle(agent)
  }

  /// Ends the wait of a blocked agent, which then comes after the current one in every schedule.
  package func wake(_ agent: Agent) {
    unblock(agent, isCause: true)
  }

  /// Ends a wait for a lock, which in another schedule the blocked agent may take first.
  package func unblock(_ agent: Agent, isCause: Bool = false) {
    guard agent.state == .blocked else { return check(false, "a \(agent.state) agent was woken") }
    agent.pending.waitList?.remove(agent)
    agent.timeout.take()?.cancel()
    announceWake(of: agent, isCause: isCause)
    lastTicket += 1
    agent.ticket = lastTicket
    offer(agent)
  }

  /// Puts a ready agent behind all the others.
  package func moveToBack(_ agent: Agent) {
    withdraw(agent)
    picker.ready.append(agent)
  }

  package func wakeAll(in list: WaitList) {
    while let agent = list.first { wake(agent) }
  }

  /// Parks the current agent, ready to go on, ahead of the other ready agents or behind them.
  package func interrupt(at point: Point, using footprint: Footprint?, staysFirst: Bool) -> Agent? {
    announce(.interrupt)
    guard let agent = current.take() else { return nil }
    if picker.hasChosen, stepLimit < .max { stepLimit += 1 }
    (agent.moment, agent.code.point) = (point.moment(after: agent.moment), point.code)
    let operation: Operation = .resume(using: footprint)
    if staysFirst { postFirst(agent, to: operation) } else { post(agent, to: operation) }
    return agent
  }

  /// Ends an agent that is not running and never will, and frees the lanes that it holds.
  package func abandon(_ agent: Agent) {
    if agent.state == .blocked { unblock(agent) }
    if agent.state == .ready { displace(agent) }
    // A `sync` that has been admitted holds its lane before its step does.
    if agent.pending.kind == .enter { agent.pending.lane?.remove(agent) }
    while let lane = agent.popLane() { lane.release() }
    finish(agent)
  }

  /// Drops the blocks that wait on a lane. None of them has begun.
  package func discardWaiting(on lane: Lane, where isDropped: (Agent) -> Bool) {
    for agent in lane.takeWaiting(where: isDropped) {
      if let work = agent.work, let boot = agent.boot, boot.hasCrashed {
        boot.remains.append(work)
      } else {
        agent.work?.discard()
      }
      finish(agent)
    }
  }

  // MARK: - For lanes

  func offer(_ agent: Agent) {
    move(agent, to: .ready)
    agent.awaitedLane = nil
    events.detail(.enable(agent.id))
    picker.ready.append(agent)
  }

  func queue(_ agent: Agent, on lane: Lane?) {
    move(agent, to: .queued)
    agent.awaitedLane = lane
  }

  /// Makes an agent that was ready wait. The caller gives it its next state.
  func displace(_ agent: Agent) {
    events.detail(.displace(agent.id))
    withdraw(agent)
  }

  private func withdraw(_ agent: Agent) {
    if let index = picker.ready.index(of: agent) {
      _ = picker.ready.remove(at: index)
      return
    }
    if agent.boot != nil && gate.withdraw(agent) { return }
    check(
      heldBack.contains { $0 === agent }, "a \(agent.state) agent was missing from the ready list")
    heldBack.removeAll { $0 === agent }
  }

  func check(_ holds: Bool, _ violation: @autoclosure () -> String) {
    if !holds { stop(with: .brokenInvariant(violation())) }
  }

  // MARK: - Picking

  private func pick() -> Agent? {
    if let target = picker.takeCancellation() {
      // Nothing causes a cancellation that the search makes, so the trail has no cause for it.
      let agent = genealogy.canceller(of: target.agent)
      agent.work = target.makeCancellation()
      events.detail(.take(agent.id))
      return agent
    }
    // A pick may turn out to have to wait, and then there is another.
    while !isStopped, let agent = picker.takeAgent() {
      events.detail(.take(agent.id))
      if let boot = agent.boot, gate.stops(agent, of: boot) { continue }
      if holdsBack?(agent) == true {
        heldBack.append(agent)
        continue
      }
      guard let lane = agent.pending.lane else { return agent }
      if agent.state == .approaching {
        if lane.admitAhead(agent) { return agent }
        post(agent, to: agent.pending)
      } else if lane.isOutranked(agent), picker.pickOvertaking(of: agent) {
        lane.overtake(agent)
        if let first = lane.holder { withdraw(first) }
        return lane.holder
      } else if !lane.stallIfSuspended(agent) {
        return agent
      }
    }
    return nil
  }

  /// The run has stopped between a pick and its step, which a `restart` is to take.
  private func putBack(_ agent: Agent) -> Agent? {
    if agent.state != .ready { move(agent, to: .ready) }
    picker.ready.prepend(agent)
    return nil
  }

  // MARK: - Transitions

  private func introduce(_ agent: Agent) -> Agent {
    guard current != nil, events.trail != nil || events.tracer != nil else { return agent }
    announce(.spawn(agent.id))
    announceWake(of: agent, isCause: true)
    return agent
  }

  private func announceWake(of agent: Agent, isCause: Bool) {
    if current != nil, current !== agent { announce(.wake(agent.id, isCause: isCause)) }
  }

  private func prepare(_ agent: Agent, for operation: Operation) {
    if agent.state == .suspended { announceWake(of: agent, isCause: true) }
    // How the last job went on the inside must not change the name of the next.
    if operation.kind == .begin && agent.state != .approaching {
      agent.moment = Moment(agent: agent.id, job: agent.moment.job)
      if events.isSearched { agent.code.job = StableID(bits: UInt64(agent.work?.code ?? 0)) }
    }
    lastTicket += 1
    agent.ticket = lastTicket
    agent.pending = operation
  }

  private func makeCurrent(_ agent: Agent) {
    move(agent, to: .running)
    current = agent
    if agent.pending.kind == .begin { agent.beginJob() }
    picker.gap = agent.moment
    announce(.run(agent: agent.id, job: agent.moment.job, code: agent.code.job))
    guard let lane = agent.pending.lane else { return }
    lane.announceUse()
    if events.isSearched {
      // An agent holds a lane together with all that it targets, and each guards as a lock would.
      for held in lane.chain where held.kind != .globalQueue {
        let access = held.footprint(for: held === lane ? agent.pending.access : .shared).access
        announce(.enterLane(held.id, access))
      }
    }
    agent.push(lane)
    completeDeparture(from: lane)
  }

  private func completeDeparture(from lane: Lane) {
    guard let (agent, ticket) = lane.departure.take() else { return }
    guard agent.state == .approaching, agent.ticket == ticket else { return }
    displace(agent)
    post(agent, to: agent.pending)
  }

  private func parkCurrent() -> Agent? {
    defer { current = nil }
    return agentToPark()
  }

  private func checkingForCycle(_ agent: Agent) -> Agent {
    if let cycle: [Agent] = WaitGraph.cycle(through: agent) { stop(with: .cycle(cycle)) }
    return agent
  }

  private func move(_ agent: Agent, to state: Agent.State) {
    check(agent.state.canBecome(state), "a \(agent.state) agent became \(state)")
    agent.state = state
  }

  private func stop(with reason: Stop) {
    guard !isStopped else { return }
    isStopped = true
    onStop?(reason)
  }
}
