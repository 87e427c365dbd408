import StillwaterKernel

/// The conditions that a test has asked to have checked after every step.
@available(Stillwater 1, *)
final class Invariants {
  struct Invariant {
    let name: String
    let location: SourceLine
    let holds: () -> Bool
  }

  var all: [Invariant] = []

  private unowned(unsafe) let run: Run
  private var checkedStep: Int = 0

  init(in run: Run) {
    self.run = run
  }

  /// Call it between two steps.
  func check() {
    // A check may read anything, so no two steps can be said to share nothing.
    run.scheduler.events.detail(.unknownUse)
    guard checkedStep < run.scheduler.stepCount, !isAnyStepHalfWay else { return }
    checkedStep = run.scheduler.stepCount
    var broken: Invariant?
    run.heartbeat.enter(.userCode)
    run.asUserCode { broken = all.first { !$0.holds() } }
    run.heartbeat.enter(.engine)
    guard let broken else { return }
    run.stop(
      with: Finding(
        .assertion, "The invariant \"\(broken.name)\" does not hold.", at: broken.location))
  }

  /// Lets go of what the checks have captured, whose `deinit` may end work that would otherwise be a leak.
  func drop() {
    run.asUserCode { _ = exchange(&all, with: []) }
  }

  /// No code of the program could look at what such a step guards, and the check might wait for it.
  private var isAnyStepHalfWay: Bool {
    run.parking.steps.contains { step in
      step.worker.holdsLock || step.agent.heldLanes.contains { $0.kind != .globalQueue }
    }
  }
}
