import CInterpose
import StillwaterDispatch

// What `Simulation`, the doubles and the stubs ask of a run. Unless it says otherwise, each of
// these must be called on the run's timeline.
@available(Stillwater 1, *)
extension Run {
  /// Whether the run has ended. Safe on any thread.
  package var hasEnded: Bool { journal.isClosed }

  /// Fails the run, which goes on to its end. Safe on any thread. Returns false if it has ended.
  @discardableResult
  package func fail(_ finding: Finding) -> Bool {
    var finding: Finding = finding
    // Without interposition the caller may be on the real main thread, which is in no step.
    if isCapturing { finding.step = stepCount }
    return journal.record(finding)
  }

  /// Whether rows other than the user's notes are wanted. Check it before building one.
  package var wantsTrace: Bool { isTracing || isOnlyRun }

  /// Whether the caller is in a run that wants a trace.
  package static var isTraceWanted: Bool {
    #if INTERPOSED
      // Every call of a spy asks, and a debug build is slow even to copy a `nil` run.
      if Int(bitPattern: stillwater_current_run()) == 0 { return false }
    #endif
    return current?.wantsTrace == true
  }

  /// Whether the run has failed or been skipped, of which a failure might be only a consequence.
  package var hasFailed: Bool { !journal.isClean || journal.hasBodyFailed }

  /// Adds a row to the trace. Safe on any thread.
  package func note(_ text: String) {
    let who: String? = isCurrent ? callingStep?.owner.name : "outside"
    let step: Int? = isCurrent ? stepCount : nil
    journal.add(TraceRow(step: step, time: elapsed, who: who, event: .note(text), isForced: false))
  }

  /// Asks the strategy for a number below `count`.
  package func choose(count: Int, describe: (Int) -> String) -> Int {
    guard count > 1 else { return 0 }
    // Without interposition, the caller may be on the real main thread, which cannot be ended.
    let isOnOwnThread: Bool = stillwater_current_run() != nil
    if isOnOwnThread { heartbeat.enter(.scheduler) }
    let pick: Int = decide(.value, count: count, options: nil)
    if isOnOwnThread { heartbeat.enter(.userCode) }
    if isTracing || pick != 0 {
      let event: TraceRow.Event = .note("chose \(describe(pick))")
      journal.add(
        TraceRow(
          step: stepCount, time: now, who: callingStep?.name, event: event, isForced: pick != 0))
    }
    return pick
  }

  /// Runs `work` as a step of its own after `delay`. Safe on any thread.
  ///
  /// A timer with a `name` shows in traces and leak reports. One without is only bookkeeping.
  package func schedule(
    after delay: Duration, name: String? = nil, at location: SourceLine? = nil,
    _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    schedule(on: nil, after: delay, name: name, place: location.map(Place.line) ?? .unknown, work)
  }

  func schedule(
    on lane: Lane?, after delay: Duration, name: String?, place: Place,
    _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    let slot: StepSlot = StepSlot(work: work)
    let deadline: Int64 = deadline(after: delay.saturatedNanoseconds)
    onTimeline { [self] in
      guard let work: () -> Void = slot.work else { return }
      slot.work = nil
      let step: ClosureStep = ClosureStep(in: self, name: name, place: place, work: work)
      slot.step = step
      if let lane { postBlock(step, on: lane, at: deadline) } else { setTimer(step, at: deadline) }
    }
    return ScheduledWork { [self] in
      guard !hasEnded else { return }
      onTimeline { slot.step?.cancel() }
    }
  }

  /// Calls `check` when the run ends, if its body has returned. It may `fail` the run.
  package func atEnd(_ check: @escaping () -> Void) {
    endChecks.append(check)
  }

  /// Adds a sentence to a deadlock or leak report, if `describe` has one to give by then.
  package func explainStall(_ describe: @escaping () -> String?) {
    notes.append(describe)
  }

  /// Returns when nothing else can run at this instant, after the clock has reached `deadline`.
  package func settle(at deadline: Int64, isolation: isolated (any Actor)? = #isolation) async {
    await withUnsafeContinuation { (continuation: UnsafeContinuation<Void, Never>) in
      guard let callingStep else { return continuation.resume() }
      setTimer(Alarm(for: callingStep) { [self] in addSettler(continuation) }, at: deadline)
    }
  }

  /// Marks the calling task as only looking, so that its steps wake no other observer.
  /// Returns the previous setting, for the caller to restore.
  package func setObserving(_ isObserving: Bool) -> Bool {
    guard let task: TaskStep = TaskStep.current else { return false }
    defer { task.isObserving = isObserving }
    // What the task does after it stops looking may be what another waits for.
    if !isObserving { idlers.noteProgress() }
    return task.isObserving
  }

  /// Returns the next time that the timeline is idle after other work has run, and at the latest
  /// when it is idle at `deadline`. If the task is cancelled, that counts as other work.
  package func nextIdle(by deadline: Int64, isolation: isolated (any Actor)? = #isolation) async {
    await withUnsafeContinuation { (continuation: UnsafeContinuation<Void, Never>) in
      guard let callingStep else { return continuation.resume() }
      let observer: IdleObserver = IdleObserver(continuation: continuation)
      let timeout: Alarm = Alarm(for: callingStep) { [weak observer] in observer?.isDue = true }
      observer.timeout = timeout
      if idlers.observers == nil { idlers.observers = [] }
      idlers.observers?.append(observer)
      setTimer(timeout, at: deadline)
    }
  }
}

/// Lets a handle reach a step that is made later, on the timeline.
@available(Stillwater 1, *)
private final class StepSlot: @unchecked Sendable {
  var work: (() -> Void)?
  var step: ClosureStep?

  init(work: @escaping () -> Void) {
    self.work = work
  }
}
