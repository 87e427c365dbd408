import StillwaterSearch

/// The agents that may go next. The first is the default pick.
struct ReadyList {
  private(set) var agents: Deque<Agent> = Deque()
  /// The same agents as a strategy sees them, kept in step so that a decision copies nothing.
  private(set) var options: Deque<Option> = Deque()

  init() {
    agents.reserveCapacity(16)
    options.reserveCapacity(16)
  }

  var count: Int { agents.count }

  /// Only an empty list lets go, since releasing an agent may run the user's code.
  mutating func freeStorageIfEmpty() {
    if count == 0 { (agents, options) = (Deque(), Deque()) }
  }

  mutating func append(_ agent: Agent) {
    options.append(Option(agent))
    agents.append(agent)
  }

  mutating func prepend(_ agent: Agent) {
    agents.insert(agent, at: 0)
    options.insert(Option(agent), at: 0)
  }

  /// The options, with one that is not in the list ahead of them.
  mutating func withOptions<Result>(after first: Option, _ body: (Options) -> Result) -> Result {
    options.insert(first, at: 0)
    defer { options.remove(at: 0) }
    return options.withBuffer(body)
  }

  mutating func remove(at index: Int) -> Agent {
    options.remove(at: index)
    return agents.remove(at: index)
  }

  /// The same, except that the newest fills a place that is more than `reach` from both ends.
  mutating func take(at index: Int, keepingOrderWithin reach: Int) -> Agent {
    guard min(index, count - 1 - index) > reach else { return remove(at: index) }
    _ = options.swapRemove(at: index)
    return agents.swapRemove(at: index)
  }

  /// Searches from the newest, which is where an agent that is taken back nearly always is.
  func index(of agent: Agent) -> Int? {
    agents.lastIndex { $0 === agent }
  }
}

extension Option {
  init(_ agent: Agent) {
    self.init(
      at: agent.moment, agent: agent.number, parent: agent.parent, step: agent.ticket,
      footprint: agent.pending.footprint)
    code = agent.pending.kind == .resume ? agent.code.point : agent.code.job
  }
}
