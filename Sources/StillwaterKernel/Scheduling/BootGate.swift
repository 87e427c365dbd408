/// Keeps the agents of a host that has crashed, or is paused, from taking steps.
package final class BootGate {
  /// In the order that they came up.
  private var paused: [Agent] = []
  private unowned(unsafe) let scheduler: Scheduler

  init(in scheduler: Scheduler) {
    self.scheduler = scheduler
  }

  /// Lets the agents of a boot that is no longer paused go on.
  package func resume(_ boot: Boot) {
    let woken = paused.filter { $0.boot === boot }
    paused.removeAll { $0.boot === boot }
    for agent in woken {
      if agent.state == .queued, let lane = agent.pending.lane {
        lane.submit(agent)
      } else {
        scheduler.events.detail(.enable(agent.id))
        scheduler.picker.ready.append(agent)
      }
    }
  }

  /// Ends the ready agents of a boot that has crashed. Its parked steps must be gone already.
  package func clear(_ boot: Boot) {
    resume(boot)
    // Each lane that is freed may admit another.
    while let agent = scheduler.readyAgents.first(where: { $0.boot === boot }) {
      scheduler.displace(agent)
      drop(agent, of: boot)
    }
  }

  /// Call it for an agent that has been taken from the ready list. Returns whether it is not to run.
  func stops(_ agent: Agent, of boot: Boot) -> Bool {
    if boot.hasCrashed {
      drop(agent, of: boot)
      return true
    }
    // Other hosts and the test may need the same actor, so a pause never keeps one.
    guard boot.isPaused, !agent.heldLanes.contains(where: Self.mayBeShared) else { return false }
    if agent.state == .ready, let lane = agent.pending.lane, Self.mayBeShared(lane) {
      scheduler.queue(agent, on: nil)
      lane.release()
    }
    paused.append(agent)
    return true
  }

  /// Returns whether the agent was among the paused.
  func withdraw(_ agent: Agent) -> Bool {
    guard let index = paused.firstIndex(where: { $0 === agent }) else { return false }
    paused.remove(at: index)
    return true
  }

  private func drop(_ agent: Agent, of boot: Boot) {
    let admitting = agent.state == .ready ? agent.pending.lane : nil
    if let work = agent.work { boot.remains.append(work) }
    scheduler.queue(agent, on: nil)
    scheduler.finish(agent)
    admitting?.release()
  }

  private static func mayBeShared(_ lane: Lane) -> Bool {
    lane.kind == .main || lane.kind == .actor
  }
}
