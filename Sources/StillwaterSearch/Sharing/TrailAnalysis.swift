/// Finds the conflicts in one trail: uses of one variable or lock, by two agents, that have no lock or
/// lane in common and no cause that orders them (O'Callahan and Choi, 2003).
///
/// It cannot be copied, so that no closure does that unseen for each conflict.
struct TrailAnalysis: ~Copyable {
  private typealias Hold = (guardian: Guardian, access: Access)

  private enum Guardian: Equatable {
    case lane(ResourceID)
    case lock(subject: Int)
  }

  private struct AgentState {
    let id: StableID
    var parent: Int?
    var job: Int32 = 0
    var code: StableID = .root
    var span: Causality.Span = Causality.start
    /// All that has woken it so far.
    var woken: Causality.Span = Causality.start
    var holds: [Hold] = []
    /// The uses by which it took the locks that it holds, and those that it has given up since its
    /// last effect.
    var openLocks: [Int] = []
    var closedLocks: [Int] = []
  }

  private struct Use {
    let subject: Int
    let agent: Int
    let job: Int32
    let span: Causality.Span
    let holds: [Hold]
    let access: Access
    /// A cancellation and a last release have none.
    let point: Point?
    /// The last use of the subject before this one, and the last exclusive one.
    let previous: Int?
    let previousExclusive: Int?
    var isFollowedByEffect: Bool = false
  }

  /// A variable, lock or channel, from its first use until its memory is reused.
  private struct Subject {
    var lastUse: Int?
    var lastExclusiveUse: Int?
    var hasSeveralUsers: Bool = false
    var isShared: Bool = false
    var isLockStorage: Bool = false
    /// The sends on a channel so far.
    var sent: Causality.Span = Causality.start
  }

  /// How many earlier uses each is compared with. Other schedules bring other pairs close.
  private static let lookback: Int = 24

  private let sharing: Sharing
  private var causality: Causality = Causality()
  private var agents: [AgentState] = [AgentState(id: .root)]
  private var agentIndices: [StableID: Int] = [:]
  private var current: Int = 0
  private var uses: [Use] = []
  private var numbers: Subjects = Subjects()
  private var subjects: [Subject] = []
  private var topics: TopicFinder = TopicFinder()
  /// The uses by which agents took the last locks of their steps.
  private var finalLocks: [Int] = []
  private var hasDeinitializer: Bool = false
  private var pairs: [(earlier: Int, later: Int)] = []

  init(for sharing: Sharing) {
    self.sharing = sharing
  }

  mutating func read(_ trail: Trail) {
    for (index, event) in trail.events.enumerated() {
      numbers.catchUp(with: trail, at: index)
      read(event, at: index)
    }
    // A release cannot be seen unless it is the last, so any step may end with one.
    for use in hasDeinitializer ? finalLocks : [] { uses[use].isFollowedByEffect = true }
    // Whether a variable is a lock's storage may show only after its first uses.
    for use in uses where matters(use) {
      guard let point = use.point, point.kind != .variable else { continue }
      let isLasting = numbers.origins[use.subject].isOlderThanRun
      sharing.add(point, isLasting: isLasting)
      if use.isFollowedByEffect { sharing.add(point.unlock, isLasting: isLasting) }
    }
    topics.report(to: &sharing.topics) { !subjects[$0].isLockStorage }
    for (earlier, later) in pairs where matters(uses[earlier]) {
      addConflict(holding: uses[earlier], against: uses[later])
      addConflict(holding: uses[later], against: uses[earlier])
    }
  }

  private mutating func read(_ event: Event, at position: Int) {
    switch event {
    case .run(let agent, let job, let code):
      current = index(of: agent)
      if agents[current].job != job {
        (agents[current].closedLocks, agents[current].job, agents[current].code) = ([], job, code)
      }
      receive(agents[current].woken)
    case .endStep: finalLocks += agents[current].closedLocks.suffix(1)
    case .spawn(let child): agents[index(of: child)].parent = current
    case .wake(let agent, isCause: true):
      let woken = index(of: agent)
      agents[woken].woken = send(after: agents[woken].woken)
    case .send(let channel, _):
      let subject = subject(of: channel)
      subjects[subject].sent = send(after: subjects[subject].sent)
    case .receive(let channel), .gather(let channel):
      receive(subjects[subject(of: channel)].sent)
      noteEffect()
    case .barrier(isCertain: true): causality.addBarrier()
    case .enterLane(let lane, let access): agents[current].holds.append((.lane(lane), access))
    case .leaveLane(let lane): drop(.lane(lane))
    case .use(let address, let access, let point, _): use(address, access, at: point)
    case .unlock(let address, _): unlock(subject(at: address, isLock: true))
    case .cancel: addUse(of: subject(of: .cancellation), .exclusive, at: nil)
    case .lastRelease:
      noteEffect()
      addUse(of: subject(of: .weakReferences), .exclusive, at: nil)
    case .deinitializer: hasDeinitializer = true
    case .effect: noteEffect()
    case .reread(let address): receive(subjects[subject(at: address, isLock: false)].sent)
    case .newMemory(let address): numbers.forgetMemory(at: address)
    case .forgetLock(let address): numbers.forgetLock(at: address, event: position)
    case .lockStorage(let address):
      subjects[subject(at: address, isLock: false)].isLockStorage = true
    default: break
    }
  }

  private mutating func noteEffect() {
    for use in agents[current].closedLocks { uses[use].isFollowedByEffect = true }
    agents[current].closedLocks = []
  }

  // MARK: - Order

  private mutating func index(of agent: StableID) -> Int {
    if let index = agentIndices[agent] { return index }
    agentIndices[agent] = agents.count
    agents.append(AgentState(id: agent))
    return agents.count - 1
  }

  /// Returns a span that follows `earlier` and all that the current agent has done so far.
  private mutating func send(after earlier: Causality.Span) -> Causality.Span {
    let sent = agents[current].span
    defer { agents[current].span = causality.newSpan(after: sent) }
    return causality.newSpan(after: sent, earlier)
  }

  private mutating func receive(_ sent: Causality.Span) {
    agents[current].span = causality.newSpan(after: agents[current].span, sent)
  }

  // MARK: - Uses

  private mutating func subject(at address: UInt, isLock: Bool) -> Int {
    defer { if subjects.count < numbers.origins.count { subjects.append(Subject()) } }
    return numbers.number(at: address, isLock: isLock)
  }

  private mutating func subject(of channel: Channel) -> Int {
    defer { if subjects.count < numbers.origins.count { subjects.append(Subject()) } }
    return numbers.number(of: channel)
  }

  private mutating func use(_ address: UInt, _ access: Access, at point: Point) {
    if point.kind == .cancellationCheck {
      return addUse(of: subject(of: .cancellation), access, at: point)
    }
    if point.kind == .weakReference {
      addUse(of: subject(of: .weakReferences), access, at: point)
      // The reader now has a strong reference, which may become the last.
      uses[uses.count - 1].isFollowedByEffect = true
      return
    }
    // A `Mutex` that was never given up has no address.
    guard address != 0 else { return }
    let subject = subject(at: address, isLock: point.kind == .lock)
    addUse(of: subject, access, at: point)
    // An atomic orders what it publishes, but only after its own uses have been compared.
    if point.kind == .atomic {
      receive(subjects[subject].sent)
      if access == .exclusive { subjects[subject].sent = send(after: subjects[subject].sent) }
      noteEffect()
    }
    guard point.kind == .lock else { return }
    agents[current].holds.append((.lock(subject: subject), access))
    agents[current].openLocks.append(uses.count - 1)
  }

  private mutating func unlock(_ subject: Int) {
    drop(.lock(subject: subject))
    let index = agents[current].openLocks.lastIndex { uses[$0].subject == subject }
    guard let index else { return }
    let use = agents[current].openLocks.remove(at: index)
    // The point before a later section of a shared lock stands in for the points after earlier ones.
    if subjects[subject].isShared { agents[current].closedLocks = [] }
    agents[current].closedLocks.append(use)
  }

  private mutating func drop(_ guardian: Guardian) {
    let index = agents[current].holds.lastIndex { $0.guardian == guardian }
    if let index { agents[current].holds.remove(at: index) }
  }

  private mutating func addUse(of subject: Int, _ access: Access, at point: Point?) {
    let use = Use(
      subject: subject, agent: current, job: agents[current].job, span: agents[current].span,
      holds: agents[current].holds, access: access, point: point,
      previous: subjects[subject].lastUse, previousExclusive: subjects[subject].lastExclusiveUse)
    if use.previous.map({ uses[$0].agent != current }) == true {
      subjects[subject].hasSeveralUsers = true
    }
    if let point { topics.note(use: point.code, of: subject, behind: gate(before: point)) }
    var other = access == .exclusive ? use.previous : use.previousExclusive
    for _ in 0..<Self.lookback where subjects[subject].hasSeveralUsers {
      guard let index = other else { break }
      other = access == .exclusive ? uses[index].previous : uses[index].previousExclusive
      let isGuarded = haveGuardInCommon(uses[index], use)
      // One pair is enough to make a topic, and asking for a cause is slow.
      guard uses[index].agent != current, !isGuarded || !topics.isContested(subject),
        !causality.does(uses[index].span, precede: use.span)
      else { continue }
      topics.noteContest(over: subject)
      guard !isGuarded else { continue }
      subjects[subject].isShared = true
      pairs.append((index, uses.count))
    }
    subjects[subject].lastUse = uses.count
    if access == .exclusive { subjects[subject].lastExclusiveUse = uses.count }
    uses.append(use)
  }

  private func haveGuardInCommon(_ earlier: Use, _ later: Use) -> Bool {
    earlier.holds.contains { first in
      later.holds.contains {
        $0.guardian == first.guardian && $0.access.conflicts(with: first.access)
      }
    }
  }

  /// The code at which a search can decide when the current agent gets to `point`.
  private func gate(before point: Point) -> StableID {
    guard point.kind != .lock, let innermost = agents[current].holds.last else { return point.code }
    guard case .lock = innermost.guardian, let taking = agents[current].openLocks.last else {
      return agents[current].code
    }
    return uses[taking].point?.code ?? point.code
  }

  // MARK: - Results

  private func matters(_ use: Use) -> Bool {
    subjects[use.subject].isShared && !subjects[use.subject].isLockStorage
  }

  private func addConflict(holding use: Use, against rival: Use) {
    guard let point = use.point else { return }
    // The uses of a variable that are guarded, or in order, need no point.
    if point.kind == .variable {
      sharing.add(point, isLasting: numbers.origins[use.subject].isOlderThanRun)
    }
    addConflict(holding: use, at: point, against: rival)
    if use.isFollowedByEffect { addConflict(holding: use, at: point.unlock, against: rival) }
  }

  private func addConflict(holding use: Use, at point: Point, against rival: Use) {
    // The first few visits to a site often differ in kind, and later ones seldom do.
    let kind = point.code.followed(by: Int(min(point.occurrence, 3)))
    let isGap = (point.kind == .lock || point.kind == .atomic) && followsOwnSection(use)
    let shape: Conflict.Shape = point.kind == .variable ? .race : isGap ? .gap : .other
    sharing.add(
      Conflict(
        moment: point.moment(after: Moment(agent: agents[use.agent].id, job: use.job)),
        key: point.key, holder: lineage(of: use.agent),
        rival: lineage(of: rival.agent), shape: shape),
      ofKind: kind.followed(by: rival.point?.code ?? .root))
  }

  private func followsOwnSection(_ use: Use) -> Bool {
    guard let previous = use.previous.map({ uses[$0] }), previous.agent == use.agent else {
      return false
    }
    return use.point?.kind == .atomic ? previous.job == use.job : previous.span == use.span
  }

  private func lineage(of agent: Int) -> [StableID] {
    sequence(first: agent) { [agents] in agents[$0].parent }.prefix(16).map { agents[$0].id }
  }
}
