import CInterpose
import StillwaterSearch

// What happens when `sim` is used where or when it has no meaning.
@available(Stillwater 1, *)
extension Timeline {
  /// Stands in for a run where there is none. Each use of it is a misuse, which goes to `report`.
  package static func none(reportingTo report: @escaping @Sendable (Finding) -> Void) -> Timeline {
    let settings = RunSettings(
      location: .unknown, leftovers: .fail, stepLimit: 1, watchdogLimit: .zero,
      reportLateUse: report)
    settings.scope = .nothing
    let run = Run(
      settings: settings, strategy: Replay(), conditions: RunConditions(), purpose: .search)
    run.journal.close()
    return run.timeline
  }

  package var isNone: Bool { settings.scope == .nothing }

  /// Returns whether a call may go ahead here, and reports a misuse if not.
  package func allows(_ call: String, at location: SourceLine, fromAnyThread: Bool = false) -> Bool
  {
    if isCurrent { return true }
    let problem: String
    if isNone {
      problem = """
        was used outside any run. Add `.simulated` to the test, subclass `SimulatedTestCase`, or \
        call it inside `simulate`.
        """
    } else if hasEnded {
      // Without interposition, a task that the run left on a real thread goes on a little.
      if stillwater_current_task().flatMap(SimulatedTask.of)?.run === run { return false }
      problem = """
        was used after its run had ended. Each run of the body gets a `sim` of its own: do not \
        keep it, or anything made from it, outside the body.
        """
    } else {
      if fromAnyThread { return true }
      problem = """
        was called from code that is not on this run's timeline, such as `sim.outside` or a real \
        thread. Call it from the body, or from a task or queue that the body started.
        """
    }
    reportMisuse(Finding(.misuse, "\(call) \(problem)", at: location))
    return false
  }

  /// Fails and ends the calling step, for a call that has no value to return.
  package func halt(with finding: Finding) -> Never {
    guard Self.current?.canBlock == true, let caller = stillwater_swap_run(nil).map(Run.at) else {
      reportMisuse(finding)
      // Off the timeline there is no step to end either.
      preconditionFailure("\(finding.location?.description ?? ""): \(finding.message)")
    }
    caller.parking.halt(with: finding)
    Worker.abandonStep()
  }

  /// Fails the run that made the call, or else this one, or else leaves it to the test's router.
  private func reportMisuse(_ finding: Finding) {
    if Self.current?.fail(finding) == true || fail(finding) { return }
    settings.reportLateUse(finding)
  }
}
