/// Who waits for whom: an agent waits for a resource, and that resource may have a holder.
enum WaitGraph {
  /// The agents on the cycle that leads back to `start`, beginning with it, if there is one.
  ///
  /// An agent waits for one resource at a time, so there is only one path to follow. A cycle can
  /// close only when an agent begins to wait, which is when the scheduler asks. A wait with a
  /// deadline ends by itself, and so is on no cycle.
  static func cycle(through start: Agent) -> [Agent]? {
    guard start.awaitedResource?.blocker != nil else { return nil }
    var path: [Agent] = []
    var next: Agent? = start
    while let agent = next, !agent.hasDeadline, let resource = agent.awaitedResource {
      if path.contains(where: { $0 === agent }) { return agent === start ? path : nil }
      path.append(agent)
      next = resource.blocker
    }
    return nil
  }
}
