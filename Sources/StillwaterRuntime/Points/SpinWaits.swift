import StillwaterKernel
import StillwaterSearch

/// Loops that spin on an atomic in an instrumented build, and wait here for a write to it.
///
/// Such a loop may be counting its tries, or looking at other things too. So it also goes on whenever the run is
/// idle, and lets the clock move only after it has gone on in vain for a long time.
@available(Stillwater 1, *)
final class SpinWaits: Model {
  private struct Spinner {
    let agent: Agent
    let addresses: [UInt]
    /// The step in which it began to wait, or `nil` if it waits for the next timer.
    let step: Int?
  }

  static let announcesUses: Bool = true
  /// So many reads that find the same are points. More would only repeat them.
  static let patience: Int = 4
  private static let readsBetweenReviews: Int = 4_096
  /// In a run that is never idle, a spinner tries again after this many steps.
  private static let stepsBetweenTries: Int = 100
  /// Spinners that only let each other try are left to the watchdog after this many turns.
  private static let turnLimit: Int = 256

  private unowned(unsafe) let run: Run
  private let list: WaitList
  private var spinners: [Spinner] = []
  private var turnCount: Int = 0
  /// The loops whose later reads were no points, and that no write has ended.
  private(set) var unexplainedCount: Int = 0

  init(run handle: RunHandle) {
    run = handle.run
    list = handle.makeWaitList(named: .text("a write to an atomic that it spins on"))
  }

  static func isDue(at count: Int) -> Bool {
    count == patience || (count > 0 && count % readsBetweenReviews == 0)
  }

  /// The caller has found its atomics as they were `count` times.
  func review(after count: Int) {
    guard run.scheduler.current?.state == .running, run.ending.windDown == nil else { return }
    let (isEarly, hasRivals) = (count == Self.patience, run.scheduler.readyCount > 0)
    if isEarly && run.points.interest.hasTrail { _ = run.signs }
    if isEarly { unexplainedCount += 1 }
    if isEarly && hasRivals {
      run.points.noteRivals()
      // `simulate` keeps its order as long as it can. A loop may also be meant to give up before the write comes.
      if run.conditions.isPatient { run.usedConditions.isPatient = true }
      if run.conditions.isPatient || run.handle.takeLiberty(count: 2) == 1 { return }
    }
    if hasRivals || !run.scheduler.heldBack.isEmpty { return wait(until: nil) }
    guard !isEarly else { return }
    if let deadline = run.scheduler.clock.nextLiveDeadline { return wait(until: deadline) }
    guard turnCount < Self.turnLimit, wake(where: { _ in true }) else { return }
    turnCount += 1
    wait(until: nil)
  }

  func noteWrite(to address: UInt) {
    _ = wake { $0.addresses.contains(address) }
  }

  func noteSpinnerLetGo() {
    unexplainedCount = max(0, unexplainedCount - 1)
  }

  func reviewParkedSteps() {
    guard !spinners.isEmpty else { return }
    _ = wake { run.scheduler.stepCount - ($0.step ?? .max) >= Self.stepsBetweenTries }
  }

  func noticeUnseenChanges() -> Bool { wake { $0.step != nil } }

  private func wait(until deadline: Int64?) {
    guard let agent = run.scheduler.current, let points = ThreadPoints.current else { return }
    let rereads = points.pointee.rereads
    spinners.append(
      Spinner(
        agent: agent, addresses: rereads.addresses,
        step: deadline == nil ? run.scheduler.stepCount : nil))
    run.points.interest.hasSpinners = true
    _ = run.parking.wait(in: list, until: deadline ?? VirtualClock.never)
    spinners.removeAll { $0.agent === agent }
    points.pointee.rereads = rereads
    // Its next reads are no points, but what it does next depends on them.
    for address in rereads.addresses {
      run.announce(.reread(address: MemoryShadow.subject(at: address)))
    }
  }

  private func wake(where isDue: (Spinner) -> Bool) -> Bool {
    let due = spinners.filter { $0.agent.state == .blocked && isDue($0) }
    for spinner in due { run.scheduler.unblock(spinner.agent) }
    return !due.isEmpty
  }
}
