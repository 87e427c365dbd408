import CInterpose
import StillwaterSearch

/// The points around a read of a weak reference. Before it, the object may go. After it, the reader has a
/// strong reference, and if the owner lets go then, the `deinit` runs on the reader's thread.
@available(Stillwater 1, *)
struct WeakReferencePoints {
  let run: Run
  let points: ThreadPoints.Pointer

  func willRead(from callers: StillwaterCallers) {
    let slot = points.pointee.slot(for: callers, as: .weakReference)
    guard points.pointee.role(of: slot) == .point else { return }
    let visit = points.pointee.visit(slot, as: .weakReference)
    // `simulate` does not come here, so a loop must not give way at this point.
    guard !visit.mayBeSpinning else { return }
    run.points.arrive(visit, using: nil)
    run.announce(.use(address: 0, .shared, visit.point))
  }

  func didRead(from callers: StillwaterCallers) {
    let slot = points.pointee.slot(for: callers, as: .weakReference)
    guard points.pointee.role(of: slot) == .point else { return }
    run.points.arrive(afterUnlockAt: points.pointee.lastPoint(at: slot, as: .weakReference).unlock)
  }
}
