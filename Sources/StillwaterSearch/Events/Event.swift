/// Something that the running agent has done. A run has one stream of these, which the scheduler and the
/// models write. `TrailAnalysis` reads it for causality and sharing, `OrderLog` for coverage,
/// `StretchReader` for pruning, and the runtime's `Tracer` for a report.
package enum Event {
  // MARK: - From the scheduler

  /// An agent has left the ready list. What follows is its doing, even if it only joins a line.
  case take(StableID)
  /// An agent has been picked. It is forced if a strategy went against the default on the way.
  case pick(isForced: Bool)
  /// What follows is this agent's. `code` tells the code of its job from that of other jobs.
  case run(agent: StableID, job: Int32, code: StableID = .root)
  case interrupt
  case endStep
  case spawn(StableID)
  /// Another agent's wait is over. With `isCause`, it could not have gone on before this in any schedule.
  case wake(StableID, isCause: Bool)
  /// An agent has joined the ready list.
  case enable(StableID)
  /// An agent has been taken off the ready list without being picked.
  case displace(StableID)
  case enterLane(ResourceID, Access)
  case leaveLane(ResourceID)
  /// The run was idle, so everything so far comes before everything that follows. With drift that is not
  /// certain: in another schedule, the next timer may overtake earlier work.
  case barrier(isCertain: Bool = true)

  // MARK: - From the models

  /// What the agent has done so far comes before whatever follows a `receive` from the same channel.
  /// Sends that are `.shared` have the same effect in any order.
  case send(Channel, Access = .exclusive)
  case receive(Channel)
  /// The agent was the last of several to send, and what it wakes next follows them all. Any other might have been last.
  case gather(Channel)
  /// The agent has suspended until another task ends.
  case awaitTask
  /// The agent has used something whose order of use matters, but which says nothing about causes.
  case touch(Channel, Access = .exclusive)
  /// The agent is at a point, and uses the variable or takes the lock at an address. There is a
  /// footprint if a strategy was asked there.
  case use(address: UInt, Access, Point, Footprint? = nil)
  case unlock(address: UInt, Footprint? = nil)
  /// The agent has done something that may affect any other.
  case unknownUse
  /// A task or work item has been cancelled.
  case cancel
  /// An object that had weak references has been freed.
  case lastRelease
  /// The agent is in a `deinit` that does something. Any agent that shares the object could have been.
  case deinitializer
  /// A child task has given its result to its parent, which can tell in which order such results come.
  case result(forParent: Int)
  /// Something that other agents can see, and that has no point of its own before it.
  case effect
  /// A lock was made or destroyed at the address.
  case forgetLock(address: UInt)
  /// The memory at the address has been allocated, at some time since its last use.
  case newMemory(address: UInt)
  /// A loop that has waited reads the atomic at an address again, at no point.
  case reread(address: UInt)
  /// The variable is a lock, which Swift takes to be written whenever it is passed to C.
  case lockStorage(address: UInt)
}

/// What agents signal to each other through, or otherwise share.
package enum Channel: Hashable {
  /// An object of the user's or a library's, such as a semaphore. A later one at the same address is another.
  case address(UInt)
  /// A lock of the concurrency runtime's own, such as that of a task group.
  case runtimeLock(UInt)
  /// A wait list that no object stands for, or the hold on an actor.
  case resource(ResourceID)
  /// The order in which agents wait for a lane.
  case line(ResourceID)
  /// Whether an agent has suspended or ended.
  case agent(StableID)
  /// Whether the objects that weak references point to are still there.
  case weakReferences
  /// Whether tasks and work items are cancelled.
  case cancellation
  /// Our own spies, waits and stubs.
  case doubles
  /// Stands for everything that is not told apart: the insides of libraries, and of most models.
  case system

  package static func object(_ object: UnsafeRawPointer) -> Channel {
    .address(UInt(bitPattern: object))
  }
}
