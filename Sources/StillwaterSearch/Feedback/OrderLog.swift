/// The order in which the agents of one run used what they share. It reads every run of a sampling search, so
/// it keeps only hashes.
package final class OrderLog {
  /// A use of an actor, a queue, a shared lock or variable, or a channel.
  private struct Use {
    var agent: StableID = .root
    /// The same in every run in which this agent gets here.
    var name: StableID = .root
    /// The same for any agent that runs this code.
    var code: StableID = .root
  }

  /// The last two exclusive uses of something.
  private struct History {
    var last: Use = Use()
    var earlier: Use = Use()
  }

  private static let channelLimit: Int = 32

  /// Two runs have the same if they differ only in the order of steps that share nothing.
  package private(set) var ordering: UInt64 = 0
  /// Each stands for some code that directly followed other code on one resource.
  private(set) var features: [StableID] = []
  /// How many steps and points have passed.
  private(set) var progress: Int = 0

  private var job: Use = Use()
  private var resources: [History] = []
  private var doubles: History = History()
  private var results: [Int: History] = [:]
  private var channels: [(address: UInt, history: History)] = []
  /// The takings of each `Mutex` whose address will show only when it is given up.
  private var pendingLocks: [Use] = []

  package init() {}

  package func read(_ event: Event) {
    switch event {
    case .run(let agent, let number, let code):
      job = Use(agent: agent, name: agent.followed(by: Int(number)), code: code)
      progress += 1
    case .enterLane(let lane, let access): add(job, to: Footprint(lane, access))
    case .use(_, _, let point, let footprint?):
      let name = job.name.followed(by: point.site).followed(by: Int(point.occurrence))
      let use = Use(agent: job.agent, name: name, code: point.code)
      if footprint == .unknownLock { pendingLocks.append(use) } else { add(use, to: footprint) }
      progress += 1
    case .unlock(_, let footprint?):
      guard let index = pendingLocks.lastIndex(where: { $0.agent == job.agent }) else { return }
      add(pendingLocks.remove(at: index), to: footprint)
    case .send(.address(let address), let access), .touch(.address(let address), let access):
      addUse(ofChannelAt: address, access)
    case .receive(.address(let address)): addUse(ofChannelAt: address, .exclusive)
    case .touch(.doubles, _): doubles = adding(job, .exclusive, to: doubles)
    case .result(let parent):
      results[parent] = adding(job, .exclusive, to: results[parent] ?? History())
    default: break
    }
  }

  /// Whatever was at these addresses has gone.
  package func forget(_ addresses: Range<UInt>) {
    if !channels.isEmpty { channels.removeAll { addresses.contains($0.address) } }
  }

  private func addUse(ofChannelAt address: UInt, _ access: Access) {
    if let index = channels.firstIndex(where: { $0.address == address }) {
      channels[index].history = adding(job, access, to: channels[index].history)
      return
    }
    if channels.count == Self.channelLimit { channels.removeFirst() }
    channels.append((address, adding(job, access, to: History())))
  }

  private func add(_ use: Use, to footprint: Footprint) {
    let index = Int(footprint.resource)
    if index >= resources.count {
      resources += repeatElement(History(), count: index + 8 - resources.count)
    }
    resources[index] = adding(use, footprint.access, to: resources[index])
  }

  private func adding(_ use: Use, _ access: Access, to history: History) -> History {
    let (last, earlier) = (history.last, history.earlier)
    // A sum does not depend on how the uses of different resources were interleaved.
    ordering &+= last.name.followed(by: use.name).bits
    if last.agent != use.agent {
      let pair = last.code.followed(by: use.code)
      // The longer one tells when an agent has come between two uses by another.
      features.append(pair)
      features.append(pair.followed(by: earlier.agent == use.agent ? earlier.code : .root))
    }
    return access == .shared ? history : History(last: use, earlier: last)
  }
}
