import CInterpose
import StillwaterKernel

@available(Stillwater 1, *)
extension StillwaterTrapHooks {
  static var all: StillwaterTrapHooks {
    StillwaterTrapHooks(
      trapped: { endStep(at: $1.pointee, in: Run.at($0)) },
      crashing: { CrashReporter.report($0.pointee) })
  }
}

/// Fails the run, and drops the step that trapped. Returns if the process is to end instead.
@available(Stillwater 1, *)
private func endStep(at trap: StillwaterTrap, in run: Run) {
  guard run.settings.survivesTraps, run.parking.worker?.loan == nil else { return }
  run.heartbeat.enter(.engine)
  var finding: Finding = .trapped(trap, in: run.scheduler.current)
  (finding.step, finding.course) = (run.scheduler.stepCount, run.scheduler.course)
  stillwater_release_messages(false)
  run.journal.record(trap: finding)
  run.parking.abandonCaller()
}
