/// Something that the running agent has done. A run has one stream of these, which the scheduler and the
/// models write. `TrailAnalysis` reads it for causality and sharing, `Stretch` for pruning, and the
/// runtime's `Tracer` for a report.
package enum Event {
  // MARK: - From the scheduler

  /// An agent has been picked. It is forced if a strategy went against the default on the way.
  case pick(isForced: Bool)
  /// What follows is this agent's. `isFromPoint` if it goes on where it was interrupted.
  case run(agent: StableID, job: Int32, isFromPoint: Bool)
  case interrupt
  case endStep
  case spawn(StableID)
  /// Another agent can go on. With `isCause`, it could not have before this in any schedule.
  case wake(StableID, isCause: Bool)
  /// Work has taken its place in a line: that of a lane, a wait or the clock.
  case joinLine
  case enterLane(ResourceID, Access)
  case leaveLane(ResourceID)
  /// The run was idle, so everything so far comes before everything that follows.
  case barrier

  // MARK: - From the models

  /// What the agent has done so far comes before whatever follows a `receive` from the same channel.
  case send(Channel)
  case receive(Channel)
  /// The agent is at a point, and uses the variable or takes the lock at an address. There is a
  /// footprint if a strategy was asked there.
  case use(address: UInt, Access, Point, Footprint? = nil)
  case unlock(address: UInt, Footprint? = nil)
  /// The agent has used something whose address is not known yet.
  case unknownUse
  /// A task or work item has been cancelled.
  case cancel
  /// Something that other agents can see, and that has no point of its own before it. It is not
  /// ordered if it only makes work ready, since that work can be picked at any later time.
  case effect(isOrdered: Bool = true)
  /// A lock was made or destroyed at the address.
  case forgetLock(address: UInt)
  /// The variable is a lock, which Swift takes to be written whenever it is passed to C.
  case lockStorage(address: UInt)
}

/// What one agent signals to another through.
package enum Channel {
  /// An object of the user's, such as a semaphore. A later one at the same address is another channel.
  case address(UInt)
  /// A wait list that no such object stands for.
  case resource(ResourceID)

  package static func object(_ object: UnsafeRawPointer) -> Channel {
    .address(UInt(bitPattern: object))
  }
}
