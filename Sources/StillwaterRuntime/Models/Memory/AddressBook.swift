import StillwaterKernel
import StillwaterSearch

/// What a run knows of the variables and locks at each address, until their memory is used again.
struct AddressBook {
  /// Allocations begin at multiples of this, so no two objects share a granule.
  private static let granuleSize: UInt = 16

  private struct Granule {
    var resource: ResourceID?
    var lockStorage: [UInt] = []
  }

  private var granules: [UInt: Granule] = [:]

  mutating func resource(at address: UInt, in scheduler: Scheduler) -> ResourceID {
    if let id: ResourceID = self[address].resource { return id }
    let id: ResourceID = scheduler.newResourceID()
    self[address].resource = id
    return id
  }

  /// Whether the variable is a lock. Swift counts `pthread_mutex_lock(&mutex)` as a write to `mutex`.
  func isLockStorage(_ variable: UInt) -> Bool {
    self[variable].lockStorage.contains(variable)
  }

  mutating func noteLockStorage(_ variable: UInt) {
    if !isLockStorage(variable) { self[variable].lockStorage.append(variable) }
  }

  /// A lock was made or destroyed, in a variable that is still there.
  mutating func forgetResource(at address: UInt) {
    granules[address / Self.granuleSize]?.resource = nil
  }

  mutating func forget(_ addresses: Range<UInt>) {
    guard !granules.isEmpty else { return }
    let last: UInt = (addresses.upperBound - 1) / Self.granuleSize
    for granule: UInt in addresses.lowerBound / Self.granuleSize...last { granules[granule] = nil }
  }

  private subscript(address: UInt) -> Granule {
    get { granules[address / Self.granuleSize] ?? Granule() }
    set { granules[address / Self.granuleSize] = newValue }
  }
}
