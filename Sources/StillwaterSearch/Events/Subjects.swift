/// Numbers the variables, locks and channels of one trail in order of first use. What is made at an address
/// that was used before gets a new number.
struct Subjects {
  struct Origin {
    let isOlderThanRun: Bool
    /// The index of the event before which it was made, or zero if that was not seen.
    let event: Int
  }

  private struct Granule {
    var allocation: Int?
    var subjects: [(address: UInt, isLock: Bool, number: Int)] = []
  }

  private(set) var origins: [Origin] = []
  private var granules: [StableID: Granule] = [:]
  private var channels: [Channel: Int] = [:]
  private var allocationCount: Int = 0

  /// Call it before each event of the trail is read.
  mutating func catchUp(with trail: Trail, at event: Int) {
    while allocationCount < trail.allocations.count,
      trail.allocations[allocationCount].next <= event
    {
      Granules.forEach(of: trail.allocations[allocationCount].addresses) {
        granules[$0] = Granule(allocation: event)
      }
      allocationCount += 1
    }
  }

  mutating func forgetLock(at address: UInt, event: Int) {
    var granule = granules[Granules.number(of: address)] ?? Granule()
    granule.subjects.removeAll { $0.address == address && $0.isLock }
    granule.allocation = granule.allocation ?? event
    granules[Granules.number(of: address)] = granule
  }

  /// Pruning is sound if it takes memory to be older than it is.
  mutating func forgetMemory(at address: UInt) {
    let key = Granules.number(of: address)
    granules[key, default: Granule()].subjects.removeAll { $0.address == address && !$0.isLock }
    granules[key]?.allocation = 0
  }

  mutating func number(at address: UInt, isLock: Bool) -> Int {
    let key = Granules.number(of: address)
    let granule = granules[key]
    let known = granule?.subjects.first { $0.address == address && $0.isLock == isLock }
    if let known { return known.number }
    let allocation = granule?.allocation
    granules[key, default: Granule()].subjects.append((address, isLock, origins.count))
    origins.append(Origin(isOlderThanRun: allocation == nil, event: allocation ?? 0))
    return origins.count - 1
  }

  mutating func number(of channel: Channel) -> Int {
    switch channel {
    case .address(let address), .runtimeLock(let address): return number(at: address, isLock: true)
    default:
      if let known = channels[channel] { return known }
      channels[channel] = origins.count
      origins.append(Origin(isOlderThanRun: false, event: 0))
      return origins.count - 1
    }
  }
}
