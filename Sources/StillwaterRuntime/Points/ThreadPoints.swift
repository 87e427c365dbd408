import CInterpose
import StillwaterSearch

/// What one of our threads knows about the job that it is running: how often that has been to each
/// site, and which locks it holds.
///
/// Nearly every use of a variable or lock is of no interest, and this finds that out without touching
/// the run. It is a value behind a pointer, because one retain would double the cost.
@available(Stillwater 1, *)
struct ThreadPoints {
  typealias Pointer = UnsafeMutablePointer<ThreadPoints>

  /// What the run wants to hear of.
  struct Interest {
    var hasTrail: Bool = false
    /// Whether a search reads the run's events at all.
    var isSearched: Bool = false
    var asksStrategy: Bool = false
    var isTraced: Bool = false
    /// An agent is interrupted at a variable, so any use of one may be a race.
    var watchesVariables: Bool = false
    /// An agent waits for a lock, or has kept one past the end of its job.
    var watchesLocks: Bool = false
    /// A loop has waited for a write to an atomic.
    var hasSpinners: Bool = false
    var spinLimit: Int32 = .max
  }

  /// One arrival at one of the user's sites.
  struct Visit {
    let site: CallSite.Reference
    let occurrence: Int32
    let kind: Point.Kind
    /// The job has been here so often that it may be spinning.
    let mayBeSpinning: Bool
    /// Nothing has happened since the site's last use of the same variable.
    let isRepeat: Bool
    /// The strategy has no interest in the site.
    let isIgnored: Bool
    fileprivate let slot: Int

    var point: Point { site.pointee.point(kind, occurrence: occurrence) }
  }

  private struct Slot {
    let key: UInt
    let site: CallSite.Reference
    /// Copies of the site's, which save the common path a load that all the rest would wait for.
    let tally: Int32
    let role: CallSite.Role
    var ignoredInJob: UInt32 = 0
    var lastUse: (epoch: UInt32, address: UInt) = (0, 0)
  }

  private struct Tally {
    var job: UInt32 = 0
    var count: Int32 = 0
    var spinLimit: Int32 = 0
  }

  private static let bucketBits: Int = 10

  var interest: Interest = Interest()
  /// Oldest first.
  var holds: [LockHold] = []
  var rereads: Rereads = Rereads()
  /// Counts all visits, to tell a thread that makes none.
  private(set) var visitCount: UInt32 = 0
  /// Counts the job's visits to the user's sites, as a measure of its work.
  private(set) var pointCount: Int = 0

  /// One for each chain of callers that the thread has seen.
  private var slots: [Slot] = []
  private var slotIndices: [UInt: Int] = [:]
  /// A quicker way into `slots`, which is right nearly every time.
  private var recentSlots: [Int32] = Array(repeating: -1, count: 1 << bucketBits)
  /// The counts of visits to each site, indexed by `CallSite.index`.
  private var tallies: [Tally] = []
  private var job: UInt32 = 1
  private var epoch: UInt32 = 0

  static var current: Pointer? { stillwater_points().map(at) }

  static func at(_ address: UnsafeMutableRawPointer) -> Pointer {
    address.assumingMemoryBound(to: ThreadPoints.self)
  }

  /// Whether a call comes from the user's code. Asking does not count as a visit.
  static func isUsers(_ callers: StillwaterCallers) -> Bool { usersSite(of: callers) != nil }

  static func usersSite(of callers: StillwaterCallers) -> CallSite.Reference? {
    guard let current else { return nil }
    let slot = current.pointee.slot(for: callers)
    return current.pointee.role(of: slot) == .point ? current.pointee[slot] : nil
  }

  mutating func beginJob() {
    (job, pointCount) = (job &+ 1, 0)
    rereads.clear()
    beginEpoch()
  }

  /// Something has happened that may order the agent's next use of a variable after its last.
  mutating func beginEpoch() {
    epoch &+= 1
  }

  /// Returns the index of the slot for the callers' site. They are read where C has just written them, since a copy
  /// of them all would make the processor wait for those writes.
  @inline(__always)
  mutating func slot(
    for callers: @autoclosure () -> StillwaterCallers, as call: CallSite.Call = .other
  ) -> Int {
    let key = callers().key
    let recent = Int(recentSlots[Self.bucket(of: key)])
    return recent >= 0 && slots[recent].key == key ? recent : findSlot(for: callers(), as: call)
  }

  subscript(slot: Int) -> CallSite.Reference { slots[slot].site }

  func role(of slot: Int) -> CallSite.Role { slots[slot].role }

  @inline(__always)
  mutating func visit(_ slot: Int, as kind: Point.Kind, address: UInt = 0, maySpin: Bool = true)
    -> Visit
  {
    let site = slots[slot].site
    let index = Int(slots[slot].tally)
    var tally = tallies[index]
    if tally.job != job { tally = Tally(job: job, spinLimit: interest.spinLimit) }
    let isRepeat = slots[slot].lastUse == (epoch, address)
    slots[slot].lastUse = (epoch, address)
    tally.count &+= 1
    tallies[index] = tally
    visitCount &+= 1
    if slots[slot].role == .point { pointCount &+= 1 }
    return Visit(
      site: site, occurrence: tally.count, kind: kind,
      mayBeSpinning: maySpin && tally.count == tally.spinLimit, isRepeat: isRepeat,
      isIgnored: !interest.asksStrategy || slots[slot].ignoredInJob == job, slot: slot)
  }

  /// Which of these visits get here depends on what a search has learned, so they tell nothing about spinning.
  @inline(__always)
  mutating func visitMemory(_ slot: Int, address: UInt) -> Visit {
    let visit = visit(slot, as: .variable, address: address, maySpin: false)
    visitCount &-= 1
    return visit
  }

  /// The point of the job's last visit to a site.
  func lastPoint(at slot: Int, as kind: Point.Kind) -> Point {
    slots[slot].site.pointee.point(kind, occurrence: tallies[Int(slots[slot].tally)].count)
  }

  /// For the rest of this job, the strategy is not asked about the visit's site.
  mutating func ignoreSite(of visit: Visit) {
    slots[visit.slot].ignoredInJob = job
  }

  mutating func setSpinLimit(_ limit: Int32, forSiteOf visit: Visit) {
    tallies[Int(visit.site.pointee.index)].spinLimit = limit
  }

  /// Calls of `withLock` nest, so a `Mutex` whose address is new is the innermost of its kind.
  @inline(__always)
  mutating func removeHold(of lock: UnsafeMutableRawPointer, isMutex: Bool) -> LockHold? {
    let index = holds.lastIndex { $0.lock.map { $0.address == lock } ?? isMutex }
    return index.map { $0 == holds.count - 1 ? holds.removeLast() : holds.remove(at: $0) }
  }

  /// Gives up the locks of a step that is being abandoned. Call it on that step's thread.
  mutating func abandon() {
    while let hold = holds.popLast() { hold.lock?.release() }
    // The frames that are dropped keep the worker alive.
    (holds, slots, slotIndices, recentSlots, tallies) = ([], [], [:], [], [])
  }

  private static func bucket(of key: UInt) -> Int {
    Int(key >> (UInt.bitWidth - bucketBits))
  }

  @inline(never)
  private mutating func findSlot(for callers: StillwaterCallers, as call: CallSite.Call) -> Int {
    let slot = slotIndices[callers.key] ?? slots.count
    recentSlots[Self.bucket(of: callers.key)] = Int32(slot)
    guard slot == slots.count else { return slot }
    keepingErrno {
      let site = CallSite.of(callers, as: call)
      slots.append(
        Slot(key: callers.key, site: site, tally: site.pointee.index, role: site.pointee.role))
      slotIndices[callers.key] = slot
      tallies += repeatElement(Tally(), count: max(0, Int(site.pointee.index) + 1 - tallies.count))
    }
    return slot
  }
}
