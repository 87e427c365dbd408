/// What one run did to variables and locks, and what put it in order. `Sharing` learns from it.
package final class Trail {
  package enum Event {
    /// What follows is this agent's. It has received whatever was sent to its own name.
    case run(agent: StableID, job: StableID)
    case spawn(StableID)
    /// What the agent has done so far comes before whatever follows a `receive` of the channel.
    case send(StableID)
    case receive(StableID)
    /// The same through an object, such as a semaphore. A later one at its address is another channel.
    case signal(address: UInt)
    case notice(address: UInt)
    /// Everything so far comes before everything that follows.
    case barrier
    case enterLane(ResourceID, Access)
    case leaveLane(ResourceID)
    /// An access to a variable, or the taking of a lock.
    case use(address: UInt, Access, Point)
    case unlock(address: UInt)
    case cancel
    /// Something that other agents can see, and that has no point of its own before it.
    case effect
    case forgetLock(address: UInt)
    /// The variable is a lock, which Swift takes to be written whenever it is passed to C.
    case lockStorage(address: UInt)
  }

  /// Some fifty megabytes.
  private static let limit: Int = 1_000_000

  private(set) var events: [Event] = []
  /// Each with the index of the event that follows it. They are kept apart because one may be noted
  /// from inside an `append`, which allocates.
  private(set) var allocations: [(next: Int, addresses: Range<UInt>)] = []

  package init() {}

  package var isFull: Bool { events.count + allocations.count >= Self.limit }

  /// Returns the event's index, unless the trail is full.
  @discardableResult
  package func append(_ event: Event) -> Int? {
    guard !isFull else { return nil }
    events.append(event)
    return events.count - 1
  }

  /// Whatever was at these addresses has gone.
  package func noteAllocation(at addresses: Range<UInt>) {
    if !isFull { allocations.append((events.count, addresses)) }
  }

  func clear() {
    (events, allocations) = ([], [])
  }

  /// Fills in the address of a `Mutex`, which shows only when it is given up or waited for.
  package func setAddress(_ address: UInt, ofUseAt index: Int) {
    guard case .use(_, let access, let point) = events[index] else { return }
    events[index] = .use(address: address, access, point)
  }
}
