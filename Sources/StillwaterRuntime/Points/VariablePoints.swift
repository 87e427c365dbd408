import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Shared variables, and their data races.
///
/// A race is reported only when it is witnessed: one agent is interrupted just before it uses a
/// variable, and another then comes to use it, and one of them writes. Both could go ahead at that
/// instant, so nothing orders them: no lock, and no atomic or other means that we cannot see.
@available(Stillwater 1, *)
struct VariablePoints {
  let run: Run

  /// Counts a use, and goes to the model only if there is more to do.
  @inline(__always)
  static func reach(
    _ address: UInt, isWrite: Bool, from callers: StillwaterCallers, in run: Run.Address,
    points: ThreadPoints.Pointer
  ) {
    let slot: Int = points.pointee.slot(for: callers, as: .access)
    guard points.pointee.role(of: slot) == .point else {
      if points.pointee.interest.hasTrail && points.pointee.role(of: slot).isEffect {
        Run.at(run).scheduler.events.detail(.touch(.system))
      }
      return
    }
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .variable, address: address)
    let interest = points.pointee.interest
    let isNews = interest.hasTrail && !visit.isRepeat
    guard isNews || interest.watchesVariables || !visit.isIgnored || visit.mayBeSpinning else {
      return
    }
    use(Interrupter.PendingAccess(address: address, isWrite: isWrite), at: visit, in: run)
  }

  /// The caller is using the lock, condition or semaphore at `object`.
  func noteLockStorage(_ object: UnsafeRawPointer) {
    let variable = stillwater_open_variable_holding(UInt(bitPattern: object))
    guard variable != 0 else { return }
    run.points.addresses.noteLockStorage(variable)
    run.announce(.lockStorage(address: variable))
  }

  @inline(never)
  private static func use(
    _ access: Interrupter.PendingAccess, at visit: ThreadPoints.Visit, in address: Run.Address
  ) {
    let run = Run.at(address)
    let mode: Access = access.isWrite ? .exclusive : .shared
    keepingErrno {
      if run.points.interest.watchesVariables {
        VariablePoints(run: run).checkForRace(with: access)
      }
      let footprint = run.points.arrive(
        visit, using: run.points.footprint(of: access.address, mode), access: access)
      guard footprint != nil || !visit.isRepeat else { return }
      run.points.announceUse(of: access.address, mode, at: visit, footprint)
    }
  }

  private func checkForRace(with access: Interrupter.PendingAccess) {
    guard let agent = run.scheduler.current, run.ending.windDown == nil else { return }
    for other in run.points.interruptions {
      guard let pending = other.access, pending.address == access.address,
        pending.isWrite || access.isWrite, !run.points.addresses.isLockStorage(access.address)
      else { continue }
      let name = VariableName.at(access.address)
      if let name, run.heartbeat.holdingOffWatchdog({ run.settings.knownRaces.waive(name) }) {
        return
      }
      run.heartbeat.enter(.engine)
      let verb = { (use: Interrupter.PendingAccess) in use.isWrite ? "writes it" : "reads it" }
      let earlier = Party(other.agent, verb(pending), run.parking.place(of: other.agent))
      let sides = [earlier, Party(agent, verb(access), .here)]
      // Demangling takes a tool, and only the run that is reported needs it.
      var finding = Finding.dataRace(
        on: run.isReported ? name.map(VariableName.readable) : nil, sides)
      finding.subject = name?.split(separator: ".").last.map(String.init)
      run.stop(with: finding)
      // Only one runs at a time, so both can go on once the verdict is in.
      run.parking.yieldToStoppedRun()
      return
    }
  }
}
