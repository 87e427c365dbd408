/// Finds the conflicts in one trail: uses of one variable or lock, by two agents, that have no lock or
/// lane in common and no cause that orders them (O'Callahan and Choi, 2003).
struct TrailAnalysis {
  private typealias Hold = (guardian: Guardian, access: Access)

  private enum Guardian: Equatable {
    case lane(ResourceID)
    case lock(subject: Int)
  }

  private struct AgentState {
    let id: StableID
    var parent: Int?
    var job: Int32 = 0
    var span: Causality.Span = Causality.start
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
    /// A cancellation has none: the point after it does not depend on sharing.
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
    var isOlderThanRun: Bool = false
  }

  /// How many earlier uses each is compared with. Other schedules bring other pairs close.
  private static let lookback: Int = 24
  /// Stands for the cancellation of any task.
  private static let cancellation: Int = 0

  private let sharing: Sharing
  private var causality: Causality = Causality()
  private var channels: [StableID: Causality.Span] = [:]
  private var agents: [AgentState] = [AgentState(id: .root)]
  private var agentIndices: [StableID: Int] = [:]
  private var current: Int = 0
  private var uses: [Use] = []
  private var subjects: [Subject] = [Subject()]
  private var granules: [UInt: [(address: UInt, isLock: Bool, subject: Int)]] = [:]
  private var allocatedGranules: Set<UInt> = []
  private var pairs: [(earlier: Int, later: Int)] = []

  init(for sharing: Sharing) {
    self.sharing = sharing
  }

  mutating func read(_ trail: Trail) {
    var allocations = trail.allocations[...]
    for (index, event) in trail.events.enumerated() {
      while let (next, addresses) = allocations.first, next == index {
        forget(addresses)
        allocations.removeFirst()
      }
      read(event)
    }
    // Whether a variable is a lock's storage may show only after its first uses.
    for use in uses where matters(use) {
      guard let point = use.point, point.kind != .variable else { continue }
      let isLasting = subjects[use.subject].isOlderThanRun
      sharing.add(point, isLasting: isLasting)
      if use.isFollowedByEffect { sharing.add(point.unlock, isLasting: isLasting) }
    }
    for (earlier, later) in pairs where matters(uses[earlier]) {
      addConflict(holding: uses[earlier], against: uses[later])
      addConflict(holding: uses[later], against: uses[earlier])
    }
  }

  private mutating func read(_ event: Event) {
    switch event {
    case .run(let agent, let job, _):
      current = index(of: agent)
      if agents[current].job != job { agents[current].closedLocks = [] }
      agents[current].job = job
      receive(agent)
    case .spawn(let child): agents[index(of: child)].parent = current
    case .wake(let agent, isCause: true): send(agent)
    case .send(let channel): send(name(of: channel))
    case .receive(let channel):
      receive(name(of: channel))
      noteEffect()
    case .barrier: causality.addBarrier()
    case .enterLane(let lane, let access): agents[current].holds.append((.lane(lane), access))
    case .leaveLane(let lane): drop(.lane(lane))
    case .use(let address, let access, let point, _): use(address, access, at: point)
    case .unlock(let address, _): unlock(subject(at: address, isLock: true))
    case .cancel: addUse(of: Self.cancellation, .exclusive, at: nil)
    case .effect: noteEffect()
    case .forgetLock(let address):
      allocatedGranules.insert(Granules.number(of: address))
      granules[Granules.number(of: address)]?.removeAll { $0.address == address && $0.isLock }
    case .lockStorage(let address):
      subjects[subject(at: address, isLock: false)].isLockStorage = true
    case .pick, .interrupt, .endStep, .wake, .joinLine, .unknownUse: break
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

  private mutating func name(of channel: Channel) -> StableID {
    switch channel {
    case .address(let address): StableID(bits: UInt64(subject(at: address, isLock: true)))
    case .resource(let id): StableID.root.followed(by: ~Int(id)).followed(by: .root)
    }
  }

  private mutating func send(_ channel: StableID) {
    let sent = agents[current].span
    channels[channel] = causality.newSpan(after: sent, channels[channel] ?? Causality.start)
    agents[current].span = causality.newSpan(after: sent)
  }

  private mutating func receive(_ channel: StableID) {
    agents[current].span = causality.newSpan(
      after: agents[current].span, channels[channel] ?? Causality.start)
  }

  // MARK: - Uses

  private mutating func subject(at address: UInt, isLock: Bool) -> Int {
    let granule = Granules.number(of: address)
    let known = granules[granule]?.first { $0.address == address && $0.isLock == isLock }
    if let known { return known.subject }
    granules[granule, default: []].append((address, isLock, subjects.count))
    subjects.append(Subject(isOlderThanRun: !allocatedGranules.contains(granule)))
    return subjects.count - 1
  }

  private mutating func forget(_ addresses: Range<UInt>) {
    for granule in Granules.numbers(of: addresses) {
      granules[granule] = nil
      allocatedGranules.insert(granule)
    }
  }

  private mutating func use(_ address: UInt, _ access: Access, at point: Point) {
    guard point.kind != .cancellationCheck else {
      return addUse(of: Self.cancellation, access, at: point)
    }
    // A `Mutex` that was never given up has no address.
    guard address != 0 else { return }
    let subject = subject(at: address, isLock: point.kind == .lock)
    addUse(of: subject, access, at: point)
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
    var other = access == .exclusive ? use.previous : use.previousExclusive
    for _ in 0..<Self.lookback where subjects[subject].hasSeveralUsers {
      guard let index = other else { break }
      if couldComeInEitherOrder(uses[index], use) {
        subjects[subject].isShared = true
        pairs.append((index, uses.count))
      }
      other = access == .exclusive ? uses[index].previous : uses[index].previousExclusive
    }
    subjects[subject].lastUse = uses.count
    if access == .exclusive { subjects[subject].lastExclusiveUse = uses.count }
    uses.append(use)
  }

  private mutating func couldComeInEitherOrder(_ earlier: Use, _ later: Use) -> Bool {
    guard earlier.agent != later.agent else { return false }
    let isGuarded = earlier.holds.contains { first in
      later.holds.contains {
        $0.guardian == first.guardian && $0.access.conflicts(with: first.access)
      }
    }
    return !isGuarded && !causality.does(earlier.span, precede: later.span)
  }

  // MARK: - Results

  private func matters(_ use: Use) -> Bool {
    subjects[use.subject].isShared && !subjects[use.subject].isLockStorage
  }

  private func addConflict(holding use: Use, against rival: Use) {
    guard let point = use.point else { return }
    // The uses of a variable that are guarded, or in order, need no point.
    if point.kind == .variable {
      sharing.add(point, isLasting: subjects[use.subject].isOlderThanRun)
    }
    for point in use.isFollowedByEffect ? [point, point.unlock] : [point] {
      // The first few visits to a site often differ in kind, and later ones seldom do.
      let kind = point.code.followed(by: Int(min(point.occurrence, 3)))
      let isGap = point.kind == .lock && followsOwnSection(use)
      let shape: Conflict.Shape = point.kind == .variable ? .race : isGap ? .gap : .other
      sharing.add(
        Conflict(
          moment: point.moment(after: Moment(agent: agents[use.agent].id, job: use.job)),
          key: point.key, holder: lineage(of: use.agent),
          rival: lineage(of: rival.agent), shape: shape),
        ofKind: kind.followed(by: rival.point?.code ?? .root))
    }
  }

  private func followsOwnSection(_ use: Use) -> Bool {
    use.previous.map { uses[$0].agent == use.agent && uses[$0].span == use.span } == true
  }

  private func lineage(of agent: Int) -> [StableID] {
    sequence(first: agent) { agents[$0].parent }.prefix(16).map { agents[$0].id }
  }
}
