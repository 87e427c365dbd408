import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Shared variables, and their data races.
///
/// A race is reported only when it is witnessed: one agent is interrupted just before it uses a
/// variable, and another then comes to use it, and one of them writes. Both could go ahead at that
/// instant, so nothing orders them: no lock, and no atomic or other means that we cannot see.
@available(Stillwater 1, *)
final class VariableModel: Model {
  private unowned(unsafe) let run: Run

  init(run: Run) {
    self.run = run
  }

  /// Counts a use, and goes to the model only if there is more to do.
  @inline(__always)
  static func reach(
    _ address: UInt, isWrite: Bool, from callers: StillwaterCallers, in run: Run.Address,
    points: ThreadPoints.Pointer
  ) {
    let slot: Int = points.pointee.slot(for: callers, as: .access)
    guard points.pointee.role(of: slot) == .point else { return }
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .variable, address: address)
    let interest: ThreadPoints.Interest = points.pointee.interest
    let isNews: Bool = interest.hasTrail && !visit.isRepeat
    guard isNews || interest.watchesVariables || !visit.isIgnored || visit.mayBeSpinning else {
      return
    }
    use(PointModel.PendingAccess(address: address, isWrite: isWrite), at: visit, in: run)
  }

  /// The caller is using the lock, condition or semaphore at `object`.
  func noteLockStorage(_ object: UnsafeRawPointer) {
    let variable: UInt = stillwater_open_variable_holding(UInt(bitPattern: object))
    guard variable != 0 else { return }
    run.points.addresses.noteLockStorage(variable)
    run.record(.lockStorage(address: variable))
  }

  /// The same, unless the call is a library's. Returns whether it is the user's.
  func noteLockStorage(_ object: UnsafeRawPointer, ifUsers callers: StillwaterCallers) -> Bool {
    guard ThreadPoints.site(of: callers)?.role == .point else { return false }
    noteLockStorage(object)
    return true
  }

  @inline(never)
  private static func use(
    _ access: PointModel.PendingAccess, at visit: ThreadPoints.Visit, in address: Run.Address
  ) {
    let run: Run = Run.at(address)
    let mode: Access = access.isWrite ? .exclusive : .shared
    keepingErrno {
      if run.interest.watchesVariables { run.model(VariableModel.self).checkForRace(with: access) }
      let footprint: Footprint? = run.points.arrive(
        visit, using: run.points.footprint(of: access.address, mode), access: access)
      if let footprint { run.noteUse(of: footprint) }
      if !visit.isRepeat { run.record(.use(address: access.address, mode, visit.point)) }
    }
  }

  private func checkForRace(with access: PointModel.PendingAccess) {
    guard let agent: Agent = run.scheduler.current, run.windDown == nil else { return }
    for other: PointModel.Interruption in run.points.interruptions {
      guard let pending: PointModel.PendingAccess = other.access, pending.address == access.address,
        pending.isWrite || access.isWrite, !run.points.addresses.isLockStorage(access.address)
      else { continue }
      run.heartbeat.enter(.engine)
      let sides: [Party] = [
        Party(
          other.agent, pending.isWrite ? "writes it" : "reads it",
          run.parking.place(of: other.agent)),
        Party(agent, access.isWrite ? "writes it" : "reads it", .here),
      ]
      // Finding a name takes a tool, and only the run that is reported needs one.
      run.stop(with: .dataRace(on: run.isReported ? VariableName.at(access.address) : nil, sides))
      // Only one runs at a time, so both can go on once the verdict is in.
      run.parking.yieldToStoppedRun()
      return
    }
  }
}
