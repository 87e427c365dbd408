import CInterpose
import StillwaterSearch

/// The point before each atomic operation of an instrumented build.
@available(Stillwater 1, *)
struct AtomicPoints {
  private let address: Run.Address
  private let points: ThreadPoints.Pointer

  init(in run: Run.Address, points: UnsafeMutableRawPointer) {
    (address, self.points) = (run, ThreadPoints.at(points))
  }

  /// Returns whether the operation is the user's.
  func willUse(_ access: PendingAccess, from callers: StillwaterCallers) -> Bool {
    let slot = points.pointee.slot(for: callers, as: .atomic(at: access.address))
    guard points.pointee.role(of: slot) == .point else {
      if points.pointee.interest.hasTrail && points.pointee.role(of: slot).isEffect {
        Run.at(address).scheduler.events.detail(.touch(.system))
      }
      return false
    }
    let visit = points.pointee.visit(slot, as: .atomic, address: access.address)
    let isSpinning =
      points.pointee.rereads.begin(at: access.address, from: slot) >= SpinWaits.patience
    let interest = points.pointee.interest
    let isRoutine = visit.isIgnored && !interest.hasTrail && !interest.watchesVariables
    if visit.mayBeSpinning || !(isRoutine || isSpinning) { arrive(at: visit, for: access) }
    return true
  }

  func didUse(_ word: UInt, finding value: UInt64, hasChanged: Bool) {
    let (before, count) = points.pointee.rereads.end(finding: value, hasChanged: hasChanged)
    let isLetGo = before >= SpinWaits.patience && count < before
    guard isLetGo || (hasChanged ? points.pointee.interest.hasSpinners : SpinWaits.isDue(at: count))
    else { return }
    keepingErrno {
      let waits = RunHandle(at: address).model(SpinWaits.self)
      if isLetGo { waits.noteSpinnerLetGo() }
      if hasChanged { waits.noteWrite(to: word) } else if !isLetGo { waits.review(after: count) }
    }
  }

  @inline(never)
  private func arrive(at visit: ThreadPoints.Visit, for access: PendingAccess) {
    let run = Run.at(address)
    keepingErrno {
      RaceWitness(run: run).check(access)
      guard !run.heartbeat.isSeized else { return }
      let cell = MemoryShadow.subject(at: access.address)
      run.points.claim(cell)
      let footprint = run.points.arrive(
        visit, using: run.points.footprint(of: cell, access.mode), access: access)
      run.points.announceUse(of: cell, access.mode, at: visit, footprint)
    }
  }
}
