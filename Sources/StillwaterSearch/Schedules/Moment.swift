/// The one name of a place in a run: an agent, and how far that agent has got.
///
/// Every part counts only the agent's own doings, so what other agents do does not change the name.
package struct Moment: Hashable, Sendable {
  /// The `site` of an agent that has begun its job, and has not been interrupted in it.
  package static let insideJob: StableID = StableID(bits: 1)
  /// A token keeps seven base-36 digits of an agent's name, and four of a site's.
  static let agentLimit: UInt64 = 78_364_164_096
  static let siteLimit: UInt64 = 1_679_616

  package var agent: StableID
  /// How many jobs the agent has begun.
  package var job: Int32 = 0
  /// The functions that the job was last interrupted in. It is `.root` between two jobs.
  package var site: StableID = .root
  /// How often the job had been at that site.
  package var visit: Int32 = 0
  /// How often the agent has been picked, or has had a choice made for it, since then.
  package var pickCount: Int32 = 0
  /// For a decision between two steps, how many of those have come since this agent last ran.
  package var gapCount: Int32 = 0

  package init(agent: StableID, job: Int32 = 0, site: StableID = .root, visit: Int32 = 0) {
    (self.agent, self.job, self.site, self.visit) = (agent, job, site, visit)
  }

  /// The parts as a token stores them. Those that are most often zero come last.
  var numbers: [UInt64] {
    let counts = [job, pickCount, visit, gapCount].map { UInt64(UInt32(bitPattern: $0)) }
    return [agent.shortened, counts[0], site.bits % Self.siteLimit] + counts[1...]
  }

  /// Takes `numbers`, of which trailing zeros may be left out.
  init(numbers: [UInt64]) {
    let count = { Int32(truncatingIfNeeded: numbers.dropFirst($0).first ?? 0) }
    self.init(agent: StableID(bits: numbers[0]), job: count(1), visit: count(4))
    site = StableID(bits: numbers.dropFirst(2).first ?? 0)
    (pickCount, gapCount) = (count(3), count(5))
  }
}

extension StableID {
  /// As much of an agent's name as a token keeps.
  var shortened: UInt64 { bits % Moment.agentLimit }
}
