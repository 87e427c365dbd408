import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Loops that wait for an atomic, in which nothing is captured.
///
/// A lock that is made of an atomic cannot be seen, so a step may be interrupted while it holds one.
/// The next to want it would spin for ever, and a correct program would fail. So the watchdog sends
/// such a thread a signal, and it is parked wherever it is, as the system would do for real.
@available(Stillwater 1, *)
final class StallBreaker: Model {
  private unowned(unsafe) let run: Run
  private let spinners: WaitList
  /// What the last signal found. A spinner is in the same step at the next, and has passed no point.
  private var lastSeen: (step: Int, visitCount: UInt32)?

  init(run: Run) {
    self.run = run
    spinners = WaitList(named: .text("a step that was interrupted"), in: run.scheduler)
  }

  /// From a signal handler. `code` is where the thread was.
  static func preempt(_ run: Run, at code: UInt) {
    // Our own code may be half way through changing the run.
    guard Author(returningTo: code + 1) != .stillwater else { return }
    run.model(StallBreaker.self).parkIfSpinning()
  }

  func reviewParkedSteps() {
    guard run.points.interruptions.isEmpty else { return }
    while let spinner: Agent = spinners.first { run.scheduler.unblock(spinner) }
  }

  private func parkIfSpinning() {
    let seen: (step: Int, visitCount: UInt32) =
      (run.scheduler.stepCount, ThreadPoints.current?.pointee.visitCount ?? 0)
    defer { lastSeen = seen }
    guard let lastSeen, lastSeen == seen, !run.points.interruptions.isEmpty else { return }
    // Each stall takes real time, so it must not happen again in this search.
    for interruption: PointModel.Interruption in run.points.interruptions {
      run.conditions.sharing?.ban(interruption.code)
    }
    run.points.isCalm = true
    _ = run.parking.wait(in: spinners)
  }
}
