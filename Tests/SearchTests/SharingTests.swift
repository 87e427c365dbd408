import StillwaterSearch
import Testing

@Suite struct SharingTests {
  private static let (first, second) = (StableID("first"), StableID("second"))
  private static let (variable, lock): (UInt, UInt) = (0x1000, 0x2000)
  private static let taking = point(.lock, "lock")

  private static func point(_ kind: Point.Kind, _ name: String) -> Point {
    Point(kind, site: StableID(name), code: StableID(name), occurrence: 1)
  }

  /// Whether two agents' uses of a variable are suspect, after `between` and inside `guarding`.
  private func isSuspect(
    _ access: Access = .exclusive, between: (Trail) -> Void = { _ in },
    guarding: (enter: Event, leave: Event)? = nil
  ) -> Bool {
    let (trail, sharing, use) = (
      Trail(), Sharing(watchesEveryRun: true), Self.point(.variable, "use")
    )
    for agent in [Self.first, Self.second] {
      trail.append(.run(agent: agent, job: 1))
      if let guarding { trail.append(guarding.enter) }
      trail.append(.use(address: Self.variable, access, use))
      if let guarding { trail.append(guarding.leave) }
      if agent == Self.first { between(trail) }
    }
    sharing.learn(from: trail)
    return sharing.isShared(use)
  }

  @Test func twoWritesConflictAndTwoReadsDoNot() {
    #expect(isSuspect(.exclusive) && !isSuspect(.shared))
  }

  @Test func aCauseOrAnIdleMomentOrdersThem() {
    #expect(!isSuspect { $0.append(.wake(Self.second, isCause: true)) })
    #expect(!isSuspect { $0.append(.barrier()) })
    #expect(isSuspect { $0.append(.wake(StableID("another"), isCause: true)) })
  }

  @Test(arguments: [Access.exclusive, .shared]) func onlyAnExclusiveHoldGuardsThem(hold: Access) {
    let locked = (
      Event.use(address: Self.lock, hold, Self.taking), Event.unlock(address: Self.lock)
    )
    #expect(isSuspect(guarding: locked) == (hold == .shared))
    #expect(isSuspect(guarding: (.enterLane(1, hold), .leaveLane(1))) == (hold == .shared))
  }

  @Test func aNewObjectAndALocksStorageAreNotShared() {
    #expect(!isSuspect { $0.noteAllocation(at: Self.variable - 16..<Self.variable + 8) })
    #expect(isSuspect { $0.noteAllocation(at: Self.variable + 16..<Self.variable + 48) })
    #expect(!isSuspect { $0.append(.lockStorage(address: Self.variable)) })
  }

  @Test(arguments: [false, true]) func aNewSemaphoreKnowsNothingOfAnOldOne(isNew: Bool) {
    let isSuspect = isSuspect {
      $0.append(.send(.address(Self.lock)))
      if isNew { $0.noteAllocation(at: Self.lock..<Self.lock + 1) }
      $0.append(.run(agent: Self.second, job: 1))
      $0.append(.receive(.address(Self.lock)))
    }
    #expect(isSuspect == isNew)
  }

  /// Random messages among agents that each write once. Vector clocks are the oracle.
  @Test(arguments: 0..<UInt64(100)) func orderAgreesWithVectorClocks(seed: UInt64) {
    var random = Generator(seed: seed)
    let (trail, sharing, use) = (
      Trail(), Sharing(watchesEveryRun: true), Self.point(.variable, "use")
    )
    let agents = (0..<4).map(StableID.root.followed)
    var (knowsOfWrite, isSentTo) = ([true, false, false, false], [false, false, false, false])
    trail.append(.run(agent: agents[0], job: 1))
    trail.append(.use(address: Self.variable, .exclusive, use))
    for _ in 0..<6 {
      let (sender, receiver) = (random.next(below: 4), random.next(below: 4))
      trail.append(.run(agent: agents[sender], job: 1))
      trail.append(.wake(agents[receiver], isCause: true))
      knowsOfWrite[sender] = knowsOfWrite[sender] || isSentTo[sender]
      isSentTo[receiver] = isSentTo[receiver] || knowsOfWrite[sender]
    }
    trail.append(.run(agent: agents[3], job: 1))
    trail.append(.use(address: Self.variable, .shared, use))
    sharing.learn(from: trail)
    #expect(sharing.isShared(use) == !isSentTo[3])
  }
}
