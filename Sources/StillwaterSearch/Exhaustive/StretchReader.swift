/// Cuts a trail into stretches while its run goes on.
struct StretchReader {
  private(set) var stretches: [Stretch] = [Stretch(agent: nil, position: nil, start: 0)]
  private(set) var subjects: Subjects = Subjects()

  /// The index of the last stretch in which the run was idle.
  private(set) var lastIdle: Int = 0
  private(set) var hasSeenDeinitializer: Bool = false

  private var eventCount: Int = 0
  /// For each agent, what has woken it or made it ready since it last ran.
  private var causes: [StableID: [Int]] = [:]
  /// The stretches that have sent on each channel, and those of them that the present one has gathered.
  private var senders: [Int: [Int]] = [:]
  private var gathered: [Int] = []
  /// The queues that each agent holds.
  private var holds: [StableID?: [(lane: ResourceID, access: Access)]] = [:]
  /// For each agent that is in the middle of a job, the first stretch of that.
  private var stepStarts: [StableID?: Int] = [:]
  /// The decision that has picked the agent that is taken next.
  private var nextPosition: Int?
  private var isNextOpaque: Bool = false

  private var last: Int { stretches.count - 1 }

  mutating func catchUp(with trail: Trail) {
    while eventCount < trail.count {
      subjects.catchUp(with: trail, at: eventCount)
      read(trail.events[eventCount])
      eventCount += 1
    }
  }

  /// Call it when the reader has caught up with the events before the decision.
  mutating func note(_ decision: Decision, at position: Int, pick: Int) {
    switch decision.kind {
    case .interruption where pick == 0: begin(decision.options[0].id, at: position)
    case .interruption, .step: nextPosition = position
    // A cancellation or a timer could come between any two steps from here on, so their order shows.
    case .cancellation, .drift:
      isNextOpaque = true
      if decision.point != nil { stretches[last].isOpaque = true }
    case .value, .race, .priority, .liberty, .pause, .fault: stretches[last].hasChoice = true
    }
  }

  private mutating func begin(_ agent: StableID?, at position: Int?) {
    stretches.append(Stretch(agent: agent, position: position, start: eventCount))
    stretches[last].isOpaque = exchange(&isNextOpaque, with: false)
    gathered = []
    guard let agent else { return }
    stepStarts[agent] = stepStarts[agent] ?? last
    stretches[last].causes = causes.removeValue(forKey: agent) ?? []
    use(subjects.number(of: .agent(agent)), .shared)
  }

  private mutating func read(_ event: Event) {
    switch event {
    case .take(let agent): begin(agent, at: nextPosition.take())
    case .barrier:
      begin(nil, at: nil)
      lastIdle = last
    case .run(let agent, _, _) where agent != stretches[last].agent: stretches[last].isOpaque = true
    case .wake(let agent, _): causes[agent, default: []] += gathered + [last]
    case .gather(let channel): gathered += senders[subjects.number(of: channel)] ?? []
    case .awaitTask: stretches[last].awaitsTask = true
    case .enable(let agent): causes[agent, default: []].append(last)
    case .displace(let agent):
      use(subjects.number(of: .agent(agent)))
      stretches[last].displaced.append(agent)
    case .enterLane(let lane, let access):
      holds[stretches[last].agent, default: []].append((lane, access))
      pass(lane, access)
    case .leaveLane(let lane):
      let agent = stretches[last].agent
      let index = holds[agent]?.lastIndex { $0.lane == lane }
      pass(lane, index.flatMap { holds[agent]?.remove(at: $0).access } ?? .exclusive)
    case .send(let channel, let access):
      use(subjects.number(of: channel), access)
      senders[subjects.number(of: channel), default: []].append(last)
    case .touch(let channel, let access): use(subjects.number(of: channel), access)
    case .receive(let channel): use(subjects.number(of: channel))
    case .endStep: stepStarts[stretches[last].agent] = nil
    case .lastRelease:
      // The object went when its `deinit` began, which may have been anywhere earlier in the step.
      let (agent, subject) = (stretches[last].agent, subjects.number(of: .weakReferences))
      for index in (stepStarts[agent] ?? last)...last where stretches[index].agent == agent {
        stretches[index].uses.append(Stretch.Use(subject: subject, access: .exclusive))
      }
    case .use(_, _, let point, _) where point.kind == .weakReference:
      use(subjects.number(of: .weakReferences), .shared)
    case .use(_, _, let point, _) where point.kind == .cancellationCheck:
      use(subjects.number(of: .cancellation), .shared)
    case .cancel: use(subjects.number(of: .cancellation))
    case .deinitializer: (stretches[last].isOpaque, hasSeenDeinitializer) = (true, true)
    // A `Mutex` has no address until it is given up.
    case .use(address: 0, _, _, _), .unknownUse: stretches[last].isOpaque = true
    case .use(let address, let access, let point, _):
      use(subjects.number(at: address, isLock: point.kind == .lock), access)
    case .unlock(let address, let footprint):
      use(subjects.number(at: address, isLock: true), footprint?.access ?? .exclusive)
    case .reread(let address): use(subjects.number(at: address, isLock: false))
    case .newMemory(let address): subjects.forgetMemory(at: address)
    case .forgetLock(let address): subjects.forgetLock(at: address, event: eventCount)
    default: break
    }
  }

  private mutating func use(_ subject: Int, _ access: Access = .exclusive) {
    let previous = stretches[last].uses.last
    guard previous?.subject != subject || previous?.access != access else { return }
    stretches[last].uses.append(Stretch.Use(subject: subject, access: access))
  }

  private mutating func pass(_ lane: ResourceID, _ access: Access) {
    // The complement keeps this apart from the hold on an actor, for which agents do race.
    let subject = subjects.number(of: .resource(~lane))
    stretches[last].passages.append(Stretch.Use(subject: subject, access: access))
  }
}
