import CInterpose
import StillwaterSearch

/// Uses of memory that no exclusivity check tells of: through pointers and key paths, in C, of what a closure
/// captures without escaping, and in optimized code. Only an instrumented build has these points.
@available(Stillwater 1, *)
struct MemoryPoints {
  private let address: Run.Address
  private let points: ThreadPoints.Pointer

  init(in run: Run.Address, points: UnsafeMutableRawPointer) {
    (address, self.points) = (run, ThreadPoints.at(points))
  }

  @inline(__always)
  func reach(_ access: PendingAccess, from callers: StillwaterCallers, isPoint: Bool) {
    let slot = points.pointee.slot(for: callers, as: access.way == .variable ? .inoutUse : .memory)
    guard points.pointee.role(of: slot) == .point else { return }
    let visit = isPoint ? points.pointee.visitMemory(slot, address: access.address) : nil
    let interest = points.pointee.interest
    let isNews = interest.hasTrail && visit?.isRepeat == false
    guard isNews || interest.watchesVariables || visit?.isIgnored == false else { return }
    use(access, at: visit)
  }

  @inline(never)
  private func use(_ access: PendingAccess, at visit: ThreadPoints.Visit?) {
    let run = Run.at(address)
    keepingErrno {
      RaceWitness(run: run).check(access)
      guard let visit, !run.heartbeat.isSeized else { return }
      let cells = MemoryShadow.cells(of: access)
      for cell in cells { run.points.claim(cell) }
      let first = MemoryShadow.subject(at: access.address)
      let footprint = run.points.arrive(
        visit, using: run.points.footprint(of: first, access.mode), access: access)
      guard footprint != nil || !visit.isRepeat else { return }
      for cell in cells {
        run.points.announceUse(of: cell, access.mode, at: visit, cell == first ? footprint : nil)
      }
    }
  }
}
