import StillwaterSearch

/// Makes a run's agents, and gives each its number and its `StableID`. Tokens depend on both.
struct Genealogy {
  /// What follows a name in that of an agent which is no child. A child's number there is above zero.
  private enum Relation: Int {
    case deputy = -2
    case canceller = -3
    case guest = -4
  }

  private var lastNumber: Int = 0
  /// How many agents have been made between steps, and so have no parent.
  private var orphanCount: Int = 0
  private(set) var guestCount: Int = 0

  private mutating func newNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }

  mutating func child(of parent: Agent?) -> Agent {
    guard let parent else {
      orphanCount += 1
      return parentless(id: StableID.root.followed(by: orphanCount))
    }
    if parent.guestScopeDepth > 0 { return guest() }
    parent.childCount += 1
    let child = Agent(
      id: parent.id.followed(by: parent.childCount), number: newNumber(), parent: parent.number,
      isObserving: parent.isObserving)
    child.isGuest = parent.isGuest
    child.staticScopeDepth = min(1, parent.staticScopeDepth)
    return child
  }

  /// A guest is nobody's child, so that the other agents have the same names with it and without it.
  mutating func guest() -> Agent {
    guestCount += 1
    let guest = parentless(
      id: StableID.root.followed(by: Relation.guest.rawValue).followed(by: guestCount))
    guest.isGuest = true
    return guest
  }

  /// It does not count as a child, since whether it is made depends on the schedule.
  func deputy(of owner: Agent) -> Agent {
    let deputy = Agent(
      id: owner.jobID.followed(by: Relation.deputy.rawValue), number: owner.number,
      parent: owner.parent,
      isObserving: owner.isObserving)
    deputy.isGuest = owner.isGuest
    if let boot = owner.boot { (deputy.boot, deputy.bootOfNewWork) = (boot, boot) }
    deputy.staticScopeDepth = min(1, owner.staticScopeDepth)
    return deputy
  }

  mutating func canceller(of target: Agent) -> Agent {
    parentless(id: target.id.followed(by: Relation.canceller.rawValue))
  }

  private mutating func parentless(id: StableID) -> Agent {
    Agent(id: id, number: newNumber(), parent: 0, isObserving: false)
  }
}
