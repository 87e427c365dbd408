import StillwaterKernel

/// Writes the scheduler's events in a run's journal, as rows of its trace and as findings.
@available(Stillwater 1, *)
final class RunReporter: RunObserver {
  private unowned(unsafe) let run: Run

  init(run: Run) {
    self.run = run
  }

  func observe(_ event: Event) {
    switch event {
    case .step(let agent, let isForced): trace(agent, isForced: isForced)
    case .woke(let agent): run.tracer?.noteWake(of: agent)
    case .diverged: run.journal.record(.diverged(atStep: run.scheduler.stepCount + 1))
    case .outOfSteps(let next): run.journal.record(StallReport(of: run).outOfSteps(next: next))
    case .cycle(let agents): run.journal.record(StallReport(of: run).cycle(of: agents))
    case .brokenInvariant(let violation): run.journal.record(.brokenInvariant(violation))
    }
  }

  private func trace(_ agent: Agent, isForced: Bool) {
    run.tracer?.noteStep(of: agent, isForced: isForced)
    if run.purpose == .trace(lastStep: run.scheduler.stepCount) { run.scheduler.stop() }
  }
}
