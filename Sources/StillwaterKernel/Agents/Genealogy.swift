import StillwaterSearch

/// Makes a run's agents, and gives each its number and its `StableID`. Tokens depend on both.
struct Genealogy {
  private var lastNumber: Int = 0
  /// How many agents have been made between steps, and so have no parent.
  private var orphanCount: Int = 0
  private(set) var guestCount: Int = 0

  mutating func newNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }

  mutating func child(of parent: Agent?) -> Agent {
    guard let parent else {
      orphanCount += 1
      return parentless(id: StableID.root.followed(by: orphanCount))
    }
    if parent.initializerDepth > 0 { return guest() }
    parent.childCount += 1
    let child: Agent = Agent(
      id: parent.id.followed(by: parent.childCount), number: newNumber(), parent: parent.number,
      isObserving: parent.isObserving)
    child.belongsToProcess = parent.belongsToProcess
    return child
  }

  /// An agent that belongs to the process. It is nobody's child, since only the first run in a
  /// process initializes a static.
  mutating func guest() -> Agent {
    guestCount += 1
    let guest: Agent = parentless(id: StableID.root.followed(by: .guests).followed(by: guestCount))
    guest.belongsToProcess = true
    return guest
  }

  /// It does not count as a child, since whether it is made depends on the schedule.
  func deputy(of owner: Agent) -> Agent {
    let deputy: Agent = Agent(
      id: owner.job.followed(by: .deputy), number: owner.number, parent: owner.parent,
      isObserving: owner.isObserving)
    deputy.belongsToProcess = owner.belongsToProcess
    return deputy
  }

  mutating func canceller(of target: Agent) -> Agent {
    parentless(id: target.id.followed(by: .canceller))
  }

  private mutating func parentless(id: StableID) -> Agent {
    Agent(id: id, number: newNumber(), parent: 0, isObserving: false)
  }
}
