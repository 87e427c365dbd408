/// A number for each agent, zero until it is set.
///
/// Pickers read these once per ready step per decision, and an `Array` is many times slower than a
/// pointer in a debug build.
struct AgentTable: ~Copyable {
  private var values: UnsafeMutablePointer<Int> = .allocate(capacity: 1)
  private var capacity: Int = 0

  deinit {
    values.deallocate()
  }

  subscript(agent: Int) -> Int {
    get { agent < capacity ? values[agent] : 0 }
    set {
      if agent >= capacity { grow(to: 2 * agent + 16) }
      values[agent] = newValue
    }
  }

  mutating func reset() {
    values.update(repeating: 0, count: capacity)
  }

  private mutating func grow(to newCapacity: Int) {
    let larger: UnsafeMutablePointer<Int> = .allocate(capacity: newCapacity)
    larger.initialize(repeating: 0, count: newCapacity)
    larger.update(from: values, count: capacity)
    values.deallocate()
    values = larger
    capacity = newCapacity
  }
}
