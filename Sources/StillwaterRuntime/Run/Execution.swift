import CInterpose
import StillwaterSearch

/// Why a run is made.
package enum RunPurpose: Equatable, Sendable {
  /// One of many. If it fails, a re-run gives the trace.
  case search
  /// The only run, so it keeps what the doubles have to tell.
  case simulation
  /// Tries a shorter schedule, which is not worth any waiting in real time.
  case reduction
  /// Records every step. It ends at `lastStep`, without performing it.
  case trace(lastStep: Int? = nil)
}

/// A search's handle on a run: starts it, and reads what came of it.
@available(Stillwater 1, *)
package struct Execution: Sendable {
  let run: Run

  init(_ run: Run) {
    self.run = run
  }

  package init(
    settings: RunSettings, strategy: any SearchStrategy, conditions: RunConditions,
    purpose: RunPurpose
  ) {
    run = Run(settings: settings, strategy: strategy, conditions: conditions, purpose: purpose)
  }

  package var timeline: Timeline { run.timeline }
  package var conditions: RunConditions { run.conditions }
  package var findings: [Finding] { run.journal.findings }
  package var hasPassed: Bool { run.journal.isClean }
  package var summary: RunSummary { run.ending.summary }
  package var wasCancelled: Bool { run.ending.wasCancelled }
  /// Whether the test was skipped or cancelled, so that it wants no more runs.
  package var endsSearch: Bool { run.journal.isSkipped || wasCancelled }
  /// Whether the watchdog had to end the run.
  package var wasStuck: Bool { run.ending.wasStuck }
  /// Whether it has left something of the process's stuck, so that no re-run could go the same way.
  package var hasSpoiledProcess: Bool { run.process.isSpoiled }

  /// Starts `body` as a task, which inherits the caller's task-local values, and resumes
  /// `continuation` when the run has ended. Call it from a task on the `RunQueue`.
  package func start(
    resuming continuation: UnsafeContinuation<Void, Never>,
    _ body: @escaping @Sendable () async -> Void
  ) {
    (run.ending.onEnd, run.link.timeline) = (continuation, run.timeline)
    stillwater_count_live_runs(1)
    run.asUserCode { run.capture.adoptTasks { Task(operation: body) } }
    RunQueue.shared.begin(run)
  }

  /// The body has thrown `error`, or with none, has skipped its test.
  package func noteBodyThrew(_ error: (any Error)?, isReported: Bool) {
    run.journal.noteBodyFailed()
    guard let error else { return run.journal.noteSkipped() }
    if !isReported || hasPassed { run.journal.record(.threw(error)) }
  }

  /// Fails a run that has ended, or if it has failed already, adds `explanation` to that.
  package func review(
    failing finding: Finding?, orExplaining explanation: @autoclosure () -> String
  ) {
    run.journal.revise { findings in
      if findings.isEmpty {
        findings = [finding].compactMap(\.self)
      } else {
        findings[0].advice.insert(explanation(), at: 0)
      }
    }
  }

  /// The body's last act.
  package func noteBodyReturned() {
    if run.capture.isCurrent {
      run.ending.hasBodyReturned = true
      if run.tasks.hasBackground { withoutCapture(run.tasks.cancelBackground) }
    } else {
      run.journal.record(.escaped(.wake("the body"), place: .unknown))
    }
  }

  /// The token for this run's failure, with the constraints that the run recorded or others that give it.
  package func token(for finding: Finding?, constraints: [Constraint]? = nil) -> Token {
    let summary = summary
    var token = Token(
      .constraints(constraints ?? summary.constraints), conditions: summary.conditions)
    (token.failure, token.testCase) = (finding?.fingerprint, run.settings.nameCase())
    if let origin = conditions.origin, !summary.constraints.isEmpty,
      token.description.utf8.count > Token.sizeLimit
    {
      token.schedule = origin
    }
    return token
  }
}

/// The schedule of a run up to its verdict.
package struct RunSummary: Sendable {
  package let constraints: [Constraint]
  package let conditions: Token.Conditions
  package let stepCount: Int
  package let decisionCount: Int
  /// This hash of who took each step tells whether two runs went the same way.
  package let course: StableID
  /// See `DefaultBudget`.
  package let work: Int
}
