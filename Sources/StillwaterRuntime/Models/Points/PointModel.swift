import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Points inside synchronous code: asks the strategy at those that matter, and interrupts the step.
///
/// Any interruption here is one that the system's scheduler could make for real, since the step keeps
/// its thread, its lane and its locks.
@available(Stillwater 1, *)
final class PointModel {
  /// The variable that an agent is about to use.
  struct PendingAccess {
    let address: UInt
    let isWrite: Bool
  }

  struct Interruption {
    let agent: Agent
    let code: StableID
    let access: PendingAccess?
  }

  /// Sharing shows only once a cancellation has come at the right time. So a task that may be
  /// cancelled also has a chance at its first few visits to any site.
  private static let chancesAtPrivateSite: Int32 = 2
  private static let signalSite: StableID = StableID("signal")

  /// The steps that are parked at a point.
  private(set) var interruptions: [Interruption] = []
  /// Set when an interruption has stalled the run. See `StallBreaker`.
  var isCalm: Bool = false
  var addresses: AddressBook = AddressBook()

  private unowned(unsafe) let run: Run
  private let scheduler: Scheduler

  init(run: Run) {
    self.run = run
    scheduler = run.scheduler
  }

  /// Call it just before the visit's operation. Returns the footprint, if the point is shared.
  @discardableResult
  func arrive(
    _ visit: ThreadPoints.Visit, using footprint: @autoclosure () -> Footprint?,
    access: PendingAccess? = nil
  ) -> Footprint? {
    if visit.mayBeSpinning && access?.isWrite != true { giveWay(at: visit, access: access) }
    guard !visit.isIgnored else { return nil }
    let point: Point = visit.point
    if isShared(point) {
      let footprint: Footprint? = footprint()
      offer(point, using: footprint, access: access)
      return footprint
    }
    guard point.occurrence > Self.chancesAtPrivateSite else {
      if access?.isWrite != true { offerCancellation(at: point) }
      return nil
    }
    if run.conditions.sharing?.hasSharedPoints(in: point.code) != true {
      ThreadPoints.current?.pointee.ignoreSite(of: visit)
    }
    return nil
  }

  /// The point after a lock is given up.
  func arrive(afterUnlockAt point: Point) {
    if run.interest.asksStrategy && isShared(point) { offer(point, using: nil, access: nil) }
  }

  /// The point after work is made ready.
  func arriveAfterSignal() {
    guard let agent: Agent = scheduler.current else { return }
    let point: Point = Point(
      .signal, site: Self.signalSite, code: Self.signalSite, occurrence: agent.countSignal())
    if isShared(point) { offer(point, using: nil, access: nil) }
  }

  func footprint(of address: UInt, _ access: Access) -> Footprint {
    Footprint(addresses.resource(at: address, in: scheduler), access)
  }

  private func isShared(_ point: Point) -> Bool {
    run.attention == .all || run.conditions.sharing?.isShared(point) == true
  }

  private func offer(_ point: Point, using footprint: Footprint?, access: PendingAccess?) {
    guard scheduler.picker.hasAlternatives || run.drift != nil, let agent: Agent = interruptible
    else { return }
    if ThreadPoints.current?.pointee.holds.contains(where: { $0.lock == nil }) == true {
      run.noteUse(of: nil)
    }
    let (isCancelling, isYielding) = run.heartbeat.holdingOffWatchdog {
      if scheduler.picker.pickCancellation(at: point, of: agent) { return (true, false) }
      if run.drift?.pick(at: point) == true { return (false, true) }
      return (false, scheduler.picker.pickRival(at: point, of: agent, using: footprint))
    }
    guard isCancelling || isYielding else { return }
    interrupt(at: point, using: footprint, access: access, staysFirst: isCancelling)
  }

  private func offerCancellation(at point: Point) {
    guard scheduler.current.map(scheduler.picker.mayCancel) == true,
      let agent: Agent = interruptible,
      run.heartbeat.holdingOffWatchdog({ scheduler.picker.pickCancellation(at: point, of: agent) })
    else { return }
    interrupt(at: point, using: nil, access: nil, staysFirst: true)
  }

  /// This is a rule and no decision, so it needs nothing from a token but whether the run is patient.
  func giveWay(at visit: ThreadPoints.Visit, access: PendingAccess?) {
    let (limits, count) = (scheduler.rules.spinStreak, visit.point.occurrence)
    if run.windDown != nil && count >= 10 * limits.searching { run.abandonLoop() }
    let isPatient: Bool = run.conditions.isPatient && run.windDown == nil
    let waitsLonger: Bool = isPatient && count < limits.patient
    let limit: Int32 = waitsLonger ? limits.patient : count &+ limits.again
    ThreadPoints.current?.pointee.setSpinLimit(limit, forSiteOf: visit)
    let mayOthersGo: Bool = run.heartbeat.holdingOffWatchdog {
      if isPatient { run.usedConditions.isPatient = true }
      guard !waitsLonger, scheduler.current?.state == .running else { return false }
      if scheduler.readyCount > 0 || run.isCancelled { return true }
      if run.model(LockWaits.self).hasReleasedLock { return true }
      if run.drift?.overtakeSpinner() == true { return true }
      run.hasSpunBeforeTimer.store(scheduler.clock.hasTimers, ordering: .relaxed)
      return false
    }
    guard mayOthersGo else { return }
    // Only a search that switches at variables reports their races.
    interrupt(at: visit.point, using: nil, access: isPatient ? nil : access, staysFirst: false)
  }

  /// The current agent, unless it has been handed over already, or may not be parked.
  private var interruptible: Agent? {
    guard !isCalm, let agent: Agent = scheduler.current, agent.state == .running else { return nil }
    return run.parking.hasRoomToYield() ? agent : nil
  }

  private func interrupt(
    at point: Point, using footprint: Footprint?, access: PendingAccess?, staysFirst: Bool
  ) {
    guard let agent: Agent = scheduler.current else { return }
    run.tracer?.noteInterruption(of: agent, at: .interrupted(stillwater_calling_frames()))
    interruptions.append(Interruption(agent: agent, code: point.code, access: access))
    interruptionsDidChange()
    run.parking.park { scheduler.interrupt(at: point, using: footprint, staysFirst: staysFirst) }
    interruptions.removeAll { $0.agent === agent }
    interruptionsDidChange()
    run.refreshThread()
  }

  private func interruptionsDidChange() {
    run.interest.watchesVariables = interruptions.contains { $0.access != nil }
    run.hasInterruptedStep.store(!interruptions.isEmpty, ordering: .relaxed)
  }
}
