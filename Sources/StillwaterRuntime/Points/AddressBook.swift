import StillwaterKernel
import StillwaterSearch

/// What a run knows of the variables and locks at each address, until their memory is used again.
struct AddressBook {
  private struct Granule {
    var resource: ResourceID?
    var lockStorage: [UInt] = []
  }

  private var granules: [StableID: Granule] = [:]

  mutating func resource(at address: UInt, in scheduler: Scheduler) -> ResourceID {
    if let id = self[address].resource { return id }
    let id = scheduler.newResourceID()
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
    granules[Granules.number(of: address)]?.resource = nil
  }

  mutating func forget(_ addresses: Range<UInt>) {
    guard !granules.isEmpty else { return }
    Granules.forEach(of: addresses) { granules[$0] = nil }
  }

  private subscript(address: UInt) -> Granule {
    get { granules[Granules.number(of: address)] ?? Granule() }
    set { granules[Granules.number(of: address)] = newValue }
  }
}
