import CInterpose
import StillwaterSearch

/// The points at `isCancelled` and after a `cancel()`. To a search, the first reads and the second
/// writes one variable that all tasks and work items share.
@available(Stillwater 1, *)
struct CancellationPoints {
  let run: Run

  func willCheck(from callers: StillwaterCallers, points: ThreadPoints.Pointer) {
    let slot = points.pointee.slot(for: callers)
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .cancellationCheck)
    guard points.pointee.role(of: slot) == .point else {
      // A library's check is no point, but a library may spin on it.
      if visit.mayBeSpinning { keepingErrno { run.points.giveWay(at: visit, access: nil) } }
      return
    }
    keepingErrno { _ = run.points.arrive(visit, using: nil) }
    run.announce(.use(address: 0, .shared, visit.point))
  }

  /// `target` is a task or a group. With none it is a work item, which Dispatch looks at with no captured call.
  func didCancel(_ target: UnsafeMutableRawPointer?, from callers: StillwaterCallers) {
    run.announce(.cancel)
    if let target {
      run.tasks.announceUse(ofTaskAt: UInt(bitPattern: target))
    } else {
      run.scheduler.events.detail(.unknownUse)
    }
    if ThreadPoints.isUsers(callers) { run.points.offerAfterSignal() }
  }
}
