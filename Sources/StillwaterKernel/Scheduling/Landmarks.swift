import StillwaterSearch

/// Names what agents do by where in their code they are, and by how often they have been there.
///
/// Otherwise an agent's jobs are counted. But a wait for something that is there already takes no job,
/// so under another schedule all the later ones have other names. These stay the same, which is what
/// a reduction needs. They are made of addresses, so a token cannot use them.
package final class Landmarks {
  private let picker: Picker
  private var visits: [StableID: Int] = [:]

  package init(of scheduler: Scheduler) {
    picker = scheduler.picker
  }

  /// Names the next job of an agent whose step has just ended.
  package func note(_ agent: Agent, suspendedAt site: StableID) {
    agent.job = visit(to: agent.id.followed(by: site))
    agent.moment = agent.job
    if agent.state == .ready || agent.state == .approaching {
      picker.ready.refreshOption(of: agent)
    }
  }

  /// Names the rest of a step that is about to park.
  package func note(_ agent: Agent, parkingAt site: StableID) {
    agent.moment = visit(to: agent.job.followed(by: site))
  }

  private func visit(to place: StableID) -> StableID {
    let count: Int = visits[place, default: 0] + 1
    visits[place] = count
    return place.followed(by: count)
  }
}
