import CInterpose
import StillwaterDispatch

/// A test's handle on the timeline that its body runs on.
///
/// `simulate` and `explore` pass one to each run of the body. It is of no use after that run.
@available(Stillwater 1, *)
public final class Simulation: Sendable {
  package let run: Run

  init(run: Run) {
    self.run = run
  }

  /// The virtual time since the run began.
  public var elapsed: Duration {
    .nanoseconds(run.elapsed)
  }

  /// A clock that reads and sleeps on this timeline, for code that takes its clock as a parameter.
  public var clock: Clock {
    Clock(run: run)
  }

  /// Returns when nothing else can run at this instant. The clock does not move.
  public func settle(
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard run.allows("sim.settle()", at: location) else { return }
    await run.settle(at: run.elapsed)
  }

  /// Runs everything that is due up to and including `duration` from now, and then settles.
  ///
  /// Virtual time ends about 110 years in, and a longer advance stops there.
  public func advance(
    by duration: Duration, isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard run.allows("sim.advance(by:)", at: location) else { return }
    guard duration >= .zero else {
      let message: String = "Time cannot go back: pass zero or more to advance, not \(duration)."
      run.fail(Finding(.misuse, message, at: location))
      return
    }
    await run.settle(at: run.deadline(after: duration.saturatedNanoseconds))
  }

  /// Makes a serial queue on this timeline. Reports name it by `label`.
  public func queue(
    _ label: String, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) -> any DelayedDispatching {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    _ = run.allows("sim.queue(_:)", at: location, fromAnyThread: true)
    return SimulatedQueue(label: label, in: run, at: location)
  }

  /// Returns one of `values`. The search tries each, and `simulate` takes the first.
  ///
  /// With no values there is nothing to return, so the run fails and the calling step ends here.
  public func choose<Value>(
    from values: [Value],
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) -> Value {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let isAllowed: Bool = run.allows("sim.choose(from:)", at: location)
    if values.isEmpty {
      let message: String = "There is nothing to choose from: pass at least one value."
      Run.halt(with: Finding(.misuse, message, at: location), on: run)
    }
    guard isAllowed else { return values[0] }
    return values[run.choose(count: values.count) { (index: Int) in "\(values[index])" }]
  }

  /// Lets the search cancel `task` between any two steps from now on, or never.
  ///
  /// `simulate` never cancels it.
  public func cancelAnywhere<Success, Failure>(
    _ task: Task<Success, Failure>,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard run.allows("sim.cancelAnywhere(_:)", at: location) else { return }
    if !run.allowCancelling(unsafeBitCast(task, to: UnsafeMutableRawPointer.self)) {
      let message: String = "That task is not part of this run. Start it inside the body."
      run.fail(Finding(.misuse, message, at: location))
    }
  }

  /// Adds a row to the trace of a failure.
  public func note(
    _ text: String, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard run.allows("sim.note(_:)", at: location, fromAnyThread: true) else { return }
    run.note(text)
  }

  /// Runs real work, such as reading a file, on real threads. Virtual time stands still meanwhile.
  public func outside<Value: Sendable>(
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    _ work: @escaping @Sendable () async throws -> Value
  ) async throws -> Value {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard run.allows("sim.outside", at: location, fromAnyThread: true), run.isCurrent else {
      return try await work()
    }
    return try await run.runOutside(work)
  }
}

@available(Stillwater 1, *)
extension Run {
  /// Returns whether a call may go ahead here, and reports a misuse if not.
  func allows(_ call: String, at location: SourceLine, fromAnyThread: Bool = false) -> Bool {
    if isCurrent { return true }
    if hasEnded {
      // Without interposition, a task that the run left on the real main actor goes on a little.
      if stillwater_current_task().flatMap(TaskStep.of)?.run === self { return false }
      let message: String = """
        \(call) was used after its run had ended. Each run of the body gets a `sim` of its own: do \
        not keep it, or anything made from it, outside the body.
        """
      reportMisuse(Finding(.misuse, message, at: location))
      return false
    }
    if fromAnyThread { return true }
    let message: String = """
      \(call) was called from code that is not on this run's timeline, such as `sim.outside` or a \
      real thread. Call it from the body, or from a task or queue that the body started.
      """
    reportMisuse(Finding(.misuse, message, at: location))
    return false
  }

  /// Fails the run that made the call, or else this one, or else tells the test.
  fileprivate func reportMisuse(_ finding: Finding) {
    if Run.current?.fail(finding) == true || fail(finding) { return }
    settings.reportLateUse(finding)
  }

  /// For a call that has no value to return.
  fileprivate static func halt(with finding: Finding, on owner: Run) -> Never {
    guard stillwater_current_run() != nil, let run: Run = Run.current else {
      owner.reportMisuse(finding)
      // Off the timeline there is no step to end, and no value to return.
      preconditionFailure("\(finding.location?.description ?? ""): \(finding.message)")
    }
    stillwater_end_capture()
    run.stop(with: finding)
    run.haltStep()
    stillwater_abandon_stack()
  }
}
