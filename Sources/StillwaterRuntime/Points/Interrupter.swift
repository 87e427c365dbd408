import CInterpose
import StillwaterKernel
import StillwaterSearch
import Synchronization

/// Points inside synchronous code: asks the strategy at those that matter, and interrupts the step.
///
/// Any interruption here is one that the system's scheduler could make for real, since the step keeps
/// its thread, its lane and its locks.
@available(Stillwater 1, *)
final class Interrupter: RunPart {
  struct Interruption {
    let agent: Agent
    let code: StableID
    let access: PendingAccess?
  }

  /// Sharing shows only once a cancellation has come at the right time. So a task that may be
  /// cancelled also has a chance at its first few visits to any site.
  private static let chancesAtPrivateSite: Int32 = 2
  private static let signalSite: StableID = StableID("signal")

  /// After this many visits to one site in one job, the others go first. That may be no spin at all, so
  /// a patient run, which is to keep its order, waits much longer.
  private static let spinLimits: (patient: Int32, searching: Int32, again: Int32) = (
    1 << 20, 10_000, 1_000
  )

  /// The points that the strategy is asked about.
  let attention: Attention
  var interest: ThreadPoints.Interest
  /// Whether a loop has spun while only timers were left. It is safe on any thread.
  let hasSpunBeforeTimer: Atomic<Bool> = Atomic(false)
  /// Whether another agent was ready at any point.
  private(set) var hadRivals: Bool = false
  /// The steps that are parked at a point.
  private(set) var interruptions: [Interruption] = [] {
    didSet {
      interest.watchesVariables = interruptions.contains { $0.access != nil }
      shadow?.watch(interruptions.lazy.compactMap(\.access))
    }
  }
  /// Set when no more steps are to be interrupted, as after one has stalled the run. See `StallBreaker`.
  var isCalm: Bool = false
  var addresses: AddressBook = AddressBook()

  /// Set in an instrumented build, if the run is to hear of any use of memory.
  let shadow: MemoryShadow?

  init(_ scheduler: Scheduler, attention: Attention, sites: MemoryShadow.Sites?) {
    self.attention = Capture.seesInsideSteps ? attention : .none
    let hasTrail = scheduler.events.trail != nil
    let needsShadow = MemoryShadow.isAvailable && (hasTrail || attention != .none)
    shadow = needsShadow ? MemoryShadow(for: sites, learns: hasTrail) : nil
    interest = ThreadPoints.Interest(
      hasTrail: hasTrail, isSearched: scheduler.events.isSearched,
      asksStrategy: self.attention != .none,
      spinLimit: Self.spinLimits.searching)
    super.init(scheduler)
  }

  var hasInterruptedStep: Bool { !interruptions.isEmpty }

  /// After the verdict there is nothing to learn or to search.
  func loseInterest() {
    (interest.hasTrail, interest.isSearched) = (false, false)
    (interest.asksStrategy, interest.watchesVariables) = (false, false)
  }

  /// Call it just before the visit's operation. Returns the footprint, if the point is shared.
  @discardableResult
  func arrive(
    _ visit: ThreadPoints.Visit, using footprint: @autoclosure () -> Footprint?,
    access: PendingAccess? = nil
  ) -> Footprint? {
    let mayWait = access?.isWrite != true || access?.way == .atomic
    if visit.mayBeSpinning && mayWait { giveWay(at: visit, access: access) }
    // A second interruption at the visit where a loop gives way would have the same name as the first.
    guard !visit.isIgnored, !visit.mayBeSpinning else { return nil }
    let point = visit.point
    if isShared(point) {
      let footprint = footprint()
      offer(point, using: footprint, access: access)
      return footprint
    }
    guard point.occurrence > Self.chancesAtPrivateSite else {
      if access?.isWrite != true && point.kind != .weakReference { offerCancellation(at: point) }
      return nil
    }
    if run.conditions.sharing?.hasSharedPoints(in: point.code) != true {
      ThreadPoints.current?.pointee.ignoreSite(of: visit)
    }
    return nil
  }

  /// The same for one of the `NamedPoints`. Returns whether it is shared.
  func arrive(at point: Point, using footprint: () -> Footprint?) -> Bool {
    if scheduler.readyCount > 0 { hadRivals = true }
    guard interest.asksStrategy else { return false }
    guard isShared(point) else {
      offerCancellation(at: point)
      return false
    }
    offer(point, using: footprint(), access: nil)
    return true
  }

  /// The point after a lock is given up.
  func arrive(afterUnlockAt point: Point) {
    if interest.asksStrategy && isShared(point) { offer(point, using: nil, access: nil) }
  }

  /// The point after work is made ready or given a time. See `RunHandle.offerPoint`.
  func offerAfterSignal() {
    guard Capture.seesInsideSteps,
      scheduler.readyCount > 0 || interest.hasTrail || interest.asksStrategy,
      !stillwater_is_in_section(), let agent = scheduler.current
    else { return }
    if scheduler.readyCount > 0 { hadRivals = true }
    if interest.hasTrail { run.signs.lookForDeinit() }
    run.announce(.effect)
    guard interest.asksStrategy else { return }
    let point = Point(
      .signal, site: Self.signalSite, code: Self.signalSite, occurrence: agent.countSignal())
    if isShared(point) { keepingErrno { offer(point, using: nil, access: nil) } }
  }

  /// Call it after `arrive`, with the footprint that that gave.
  func announceUse(
    of address: UInt, _ access: Access, at visit: ThreadPoints.Visit, _ footprint: Footprint?
  ) {
    if interest.hasTrail && (visit.kind == .lock || footprint != nil) { run.signs.lookForDeinit() }
    if interest.hasTrail && visit.site.pointee.isInC && !MemoryShadow.isAvailable {
      run.signs.note(.codeInC)
    }
    run.announce(.use(address: address, access, visit.point, footprint))
  }

  /// Call it before a use of a cell of memory, whose allocation only the shadow may have seen.
  func claim(_ cell: UInt) {
    guard shadow?.claim(cell) == true else { return }
    addresses.forgetResource(at: cell)
    run.announce(.newMemory(address: cell))
  }

  func forgetInterruption(of agent: Agent) {
    interruptions.removeAll { $0.agent === agent }
  }

  func noteRivals() {
    hadRivals = true
  }

  func footprint(of address: UInt, _ access: Access) -> Footprint {
    Footprint(addresses.resource(at: address, in: scheduler), access)
  }

  private func isShared(_ point: Point) -> Bool {
    attention == .all || run.conditions.sharing?.isShared(point) == true
  }

  private func offer(_ point: Point, using footprint: Footprint?, access: PendingAccess?) {
    guard scheduler.picker.hasAlternatives || run.loop.drift != nil, let agent = interruptible
    else { return }
    if scheduler.events.isDetailed { run.loop.announceSideEffects() }
    let (isCancelling, isYielding) = run.heartbeat.holdingOffWatchdog {
      if scheduler.picker.pickCancellation(at: point, of: agent) { return (true, false) }
      if run.loop.drift?.pick(at: point) == true { return (false, true) }
      return (false, scheduler.picker.pickRival(at: point, of: agent, using: footprint))
    }
    guard isCancelling || isYielding else { return }
    interrupt(at: point, using: footprint, access: access, staysFirst: isCancelling)
  }

  private func offerCancellation(at point: Point) {
    guard scheduler.current.map(scheduler.picker.mayCancel) == true, let agent = interruptible,
      run.heartbeat.holdingOffWatchdog({ scheduler.picker.pickCancellation(at: point, of: agent) })
    else { return }
    interrupt(at: point, using: nil, access: nil, staysFirst: true)
  }

  /// This is a rule and no decision, so it needs nothing from a token but whether the run is patient.
  func giveWay(at visit: ThreadPoints.Visit, access: PendingAccess?) {
    let (limits, count) = (Self.spinLimits, visit.point.occurrence)
    if run.ending.windDown != nil && count >= 10 * limits.searching { run.ending.abandonStep() }
    let isPatient = run.conditions.isPatient && run.ending.windDown == nil
    let waitsLonger = isPatient && count < limits.patient
    let limit = waitsLonger ? limits.patient : count &+ limits.again
    ThreadPoints.current?.pointee.setSpinLimit(limit, forSiteOf: visit)
    let mayOthersGo = run.heartbeat.holdingOffWatchdog {
      if isPatient { run.usedConditions.isPatient = true }
      guard !waitsLonger, scheduler.current?.state == .running else { return false }
      if scheduler.readyCount > 0 || run.isCancelled { return true }
      if run.locksIfUsed?.hasReleasedLock == true || run.loop.pool?.widen() == true { return true }
      if run.loop.drift?.overtakeSpinner() == true { return true }
      hasSpunBeforeTimer.store(scheduler.clock.hasTimers, ordering: .relaxed)
      return false
    }
    guard mayOthersGo else { return }
    // Only a search that switches at variables reports their races.
    interrupt(at: visit.point, using: nil, access: isPatient ? nil : access, staysFirst: false)
  }

  /// The current agent, unless it has been handed over already, or may not be parked.
  private var interruptible: Agent? {
    guard !isCalm, let agent = scheduler.current, agent.state == .running else { return nil }
    return run.parking.hasRoom(beside: interruptions.count) ? agent : nil
  }

  private func interrupt(
    at point: Point, using footprint: Footprint?, access: PendingAccess?, staysFirst: Bool
  ) {
    guard let agent = scheduler.current else { return }
    interruptions.append(Interruption(agent: agent, code: point.code, access: access))
    run.parking.park { scheduler.interrupt(at: point, using: footprint, staysFirst: staysFirst) }
    forgetInterruption(of: agent)
    run.refreshThread()
  }
}
