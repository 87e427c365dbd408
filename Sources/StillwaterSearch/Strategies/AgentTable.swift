/// A number for each agent, zero until it is set.
struct AgentTable {
  private var values: [Int] = []

  subscript(agent: Int) -> Int {
    get { agent < values.count ? values[agent] : 0 }
    set {
      if agent >= values.count { values += repeatElement(0, count: agent + 1 - values.count) }
      values[agent] = newValue
    }
  }

  mutating func reset() {
    values.removeAll(keepingCapacity: true)
  }
}
