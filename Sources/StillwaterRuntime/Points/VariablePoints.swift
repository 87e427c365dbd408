import CInterpose
import StillwaterKernel
import StillwaterSearch

/// The point at each use of a variable that Swift checks for exclusivity.
@available(Stillwater 1, *)
struct VariablePoints {
  let run: Run

  /// Counts a use, and goes to the model only if there is more to do. Returns whether the use is a point.
  @inline(__always)
  static func reach(
    _ address: UInt, isWrite: Bool, from callers: StillwaterCallers, in run: Run.Address,
    points: ThreadPoints.Pointer
  ) -> Bool {
    let slot: Int = points.pointee.slot(for: callers, as: .access)
    guard points.pointee.role(of: slot) == .point else {
      if points.pointee.interest.hasTrail && points.pointee.role(of: slot).isEffect {
        Run.at(run).scheduler.events.detail(.touch(.system))
      }
      return false
    }
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .variable, address: address)
    let interest = points.pointee.interest
    let isNews = interest.hasTrail && !visit.isRepeat
    if isNews || interest.watchesVariables || !visit.isIgnored || visit.mayBeSpinning {
      use(PendingAccess(address: address, isWrite: isWrite), at: visit, in: run)
    }
    if interest.isTraced && !visit.isRepeat {
      keepingErrno { Run.at(run).tracer?.noteUse(of: address, isWrite: isWrite, at: visit.site) }
    }
    return true
  }

  /// The caller is using the lock, condition or semaphore at `object`.
  func noteLockStorage(_ object: UnsafeRawPointer) {
    let variable = stillwater_open_variable_holding(UInt(bitPattern: object))
    guard variable != 0 else { return }
    run.points.addresses.noteLockStorage(variable)
    run.announce(.lockStorage(address: MemoryShadow.subject(at: variable)))
  }

  @inline(never)
  private static func use(
    _ access: PendingAccess, at visit: ThreadPoints.Visit, in address: Run.Address
  ) {
    let run = Run.at(address)
    let subject = MemoryShadow.subject(at: access.address)
    keepingErrno {
      RaceWitness(run: run).check(access)
      // The allocation of a variable's object has been announced already.
      _ = run.points.shadow?.claim(subject)
      let footprint = run.points.arrive(
        visit, using: run.points.footprint(of: subject, access.mode), access: access)
      guard footprint != nil || !visit.isRepeat else { return }
      run.points.announceUse(of: subject, access.mode, at: visit, footprint)
    }
  }
}
