/// The timer of a block that is posted at a deadline.
package final class DelayedPost: VirtualTimer {
  package let agent: Agent
  private let operation: Operation
  private unowned(unsafe) let scheduler: Scheduler

  init(of agent: Agent, to operation: Operation, in scheduler: Scheduler) {
    (self.agent, self.operation, self.scheduler) = (agent, operation, scheduler)
  }

  package var isLive: Bool { agent.work?.isWanted == true }

  package func fire(inPlace: Bool) {
    guard let lane = operation.lane, lane.kind != .globalQueue else { return post() }
    if lane.dueTimers == nil {
      // With nothing else due, nothing can reach the lane first.
      guard scheduler.readyCount > 0 || scheduler.clock.hasDueTimer else { return post() }
      let due = DueTimers(on: lane)
      lane.dueTimers = due
      let carrier = scheduler.spawn(due, actingFor: agent)
      // Blocks of other hosts may join these, so no crash or pause may stop it.
      (carrier.boot, carrier.bootOfNewWork) = (nil, nil)
      scheduler.post(carrier)
    }
    lane.dueTimers?.posts.append(self)
  }

  package func discard() {
    agent.work?.discard()
    scheduler.finish(agent)
  }

  fileprivate func post() {
    scheduler.post(agent, to: operation)
  }
}

/// The blocks that are due on one lane at one instant. They keep their order, as Dispatch's timers
/// do. But other work that is due at that instant may reach the lane before them, so they get there
/// in a step.
final class DueTimers: Work {
  fileprivate var posts: [DelayedPost] = []
  private unowned let lane: Lane

  fileprivate init(on lane: Lane) {
    self.lane = lane
  }

  var announcesUses: Bool { true }

  func perform() {
    lane.dueTimers = nil
    for delayed in posts {
      delayed.post()
    }
  }
}
