import CInterpose
import StillwaterDispatch
import StillwaterKernel

/// A handle on a run: all that `Simulation`, the doubles and the HTTP stubs may ask of it.
///
/// Unless a member says otherwise, call it on the timeline, which is where `isCurrent` holds.
@available(Stillwater 1, *)
package struct Timeline: Equatable, Sendable {
  package static let endOfTime: Int64 = VirtualClock.endOfTime
  /// The timeline that a real task works for, through `sim.outside`.
  package static let served: TaskLocal<Timeline?> = TaskLocal(wrappedValue: nil)

  let run: Run

  package static func == (left: Timeline, right: Timeline) -> Bool { left.run === right.run }

  // MARK: - Safe on any thread

  /// Whether Dispatch and the system's clocks are on the timeline, as well as tasks and their sleeps.
  package static var controlsDispatch: Bool { Capture.controlsDispatch }

  /// The timeline whose code is calling.
  package static var current: Timeline? { Capture.currentRun.map(Timeline.init) }

  /// The timeline that the caller works for: on it, in its `outside`, or as a task of its that has
  /// got onto a real thread.
  package static var enclosing: Timeline? {
    current ?? served.get() ?? stillwater_current_task().flatMap(SimulatedTask.of)?.run.timeline
  }

  /// Whether the caller is on a timeline that `wantsTrace`.
  package static var isTraceWanted: Bool { current?.wantsTrace == true }

  package var link: TimelineLink { run.link }
  package var isCurrent: Bool { run.capture.isCurrent }
  /// Without interposition, code on the main actor is on the real main thread, which cannot be parked.
  package var canBlock: Bool {
    stillwater_current_run() == run.address && stillwater_points() != nil
  }
  package var hasEnded: Bool { run.journal.isClosed }
  /// Whether the verdict is in, so that no more real work is to begin.
  package var isWindingDown: Bool { run.journal.isSealed }
  package var settings: RunSettings { run.settings }
  /// Counts the runs of one search.
  package var runNumber: Int { run.number }

  /// See `RunConditions.place`.
  package var placeInSearch: (run: Int, seed: UInt64) {
    (run.conditions.place, run.conditions.seedOfSearch)
  }

  /// Whether the run has failed or been skipped, of which a failure might be only a consequence.
  package var hasFailed: Bool { !run.journal.isClean || run.journal.hasBodyFailed }

  /// Whether rows other than the user's notes are wanted. Check it before building one.
  package var wantsTrace: Bool { run.isReported && !isWindingDown }

  /// This is the virtual time since the run began, in nanoseconds.
  package var elapsed: Int64 { run.elapsed.load(ordering: .relaxed) }

  /// The instant that is `delay` from now, which saturates at the end of time.
  package func deadline(after delay: Duration) -> Int64 {
    VirtualClock.instant(delay.saturatedNanoseconds, after: elapsed)
  }

  /// Fails the run, which goes on to its end. Returns false if it has ended.
  @discardableResult
  package func fail(_ finding: Finding) -> Bool {
    var finding = finding
    // Without interposition the caller may be on a real thread, which is in no step.
    if stillwater_current_run() == run.address {
      (finding.step, finding.course) = (run.scheduler.stepCount, run.scheduler.course)
    }
    return run.journal.record(finding)
  }

  /// The body has thrown, so that what it leaves unfinished is no second failure.
  package func noteBodyFailed() {
    run.journal.noteBodyFailed()
  }

  /// Adds a row to the trace, as the caller's unless it is `by` something else.
  @discardableResult
  package func note(_ text: String, at location: SourceLine? = nil, by author: String? = nil)
    -> TraceNote
  {
    let isInStep = isCurrent
    let caller = isInStep ? callingAgent?.who : Name(text: "outside")
    var row = TraceRow(
      step: isInStep ? stepCount : nil, time: elapsed, who: author.map { Name(text: $0) } ?? caller,
      event: .note(text), place: location.map(Place.line) ?? .unknown)
    if location == nil && author == nil && isInStep && run.isTracing {
      withoutCapture { row.place = .here }
    }
    return TraceNote(serial: run.journal.add(row), owner: link)
  }

  /// Does `body` now if the caller is on the timeline, and else hands it over.
  package func perform(_ body: @escaping () -> Void) {
    if isCurrent { return body() }
    run.inbox.post(Arrival(cause: .realThread, task: nil) { run.asUserCode(body) })
  }

  /// Runs `work` as a step of its own after `delay`.
  ///
  /// A trace leaves the step out. A timer with a `name` shows in leak reports.
  package func schedule(
    after delay: Duration, name: String? = nil, at location: SourceLine? = nil,
    _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    let step = ClosureWork(name: name, place: location.map(Place.line) ?? .unknown, work)
    step.isPlumbing = true
    return schedule(step, on: nil, after: delay)
  }

  /// Says that real threads are working for the run, until the returned function is called, once.
  /// Meanwhile the clock stands still, and they may wake simulated work.
  package func beginRealWork() -> @Sendable () -> Void {
    let call = OutsideCall(on: self)
    return { call.finish(with: ()) }
  }

  /// Makes the tasks that `work` starts part of the run. Off the timeline, call it only during real
  /// work that the run waits for.
  @Sendable package func adoptTasks(startedBy work: () -> Void) {
    run.capture.adoptTasks(startedBy: work)
  }

  // MARK: - On the timeline

  package var stepCount: Int { run.scheduler.stepCount }

  /// Asks the strategy for a number below `count`, and tells the trace.
  package func choose(count: Int, at location: SourceLine? = nil, describe: (Int) -> String) -> Int
  {
    let pick = chooseSilently(count: count)
    guard count > 1, run.isTracing || pick != 0 else { return pick }
    let note = note("chose \(describe(pick))", at: location)
    if pick != 0 { note.markForced() }
    return pick
  }

  /// Chooses without telling the trace, for a caller that has a row of its own to mark.
  package func chooseSilently(count: Int, suggesting suggestion: Int? = nil) -> Int {
    guard count > 1 else { return 0 }
    // Without interposition, the caller may be on the real main thread, which cannot be ended.
    let isOnWorker = canBlock
    if isOnWorker { run.heartbeat.enter(.engine) }
    let pick = run.scheduler.picker.pick(
      .value, below: count, for: run.scheduler.current, suggesting: suggestion)
    if isOnWorker { run.heartbeat.enter(.userCode) }
    return pick
  }

  package var handle: RunHandle { run.handle }

  package var network: NetworkConditions { handle.model(NetworkConditions.self) }

  package var hosts: HostTable { run.hosts }

  package var faults: Faults { handle.model(Faults.self) }

  package func noteGoal(_ name: String, isTrue: Bool, at location: SourceLine) {
    withoutCapture { run.settings.goals.note(name, isTrue: isTrue, at: location) }
  }

  /// Has `holds` called after every step from now on.
  package func addInvariant(
    named name: String, at location: SourceLine, _ holds: @escaping () -> Bool
  ) {
    run.loop.invariants = run.loop.invariants ?? Invariants(in: run)
    run.loop.invariants?.all.append(
      Invariants.Invariant(name: name, location: location, holds: holds))
  }

  /// Calls `check` when the run ends, if its body has returned. It may `fail` the run.
  package func atEnd(_ check: @escaping () -> Void) {
    run.ending.requests.checks.append(check)
  }

  /// Calls `cleanup` in a step after the verdict, if the run then has work that is never to finish.
  package func whenDropping(_ cleanup: @escaping () -> Void) {
    run.ending.requests.cleanups.append(cleanup)
  }

  /// Adds a sentence to a deadlock or leak report, if `describe` has one to give by then.
  package func explainStall(_ describe: @escaping () -> String?) {
    run.ending.requests.stallNotes.append(describe)
  }

  /// Calls `check` each time that the timeline is idle, until it returns false. It may post steps.
  package func whenIdle(_ check: @escaping () -> Bool) {
    run.idle.add(check: check)
  }

  /// Calls `resume` when nothing else can run, after the clock has reached `deadline`.
  package func whenSettled(at deadline: Int64, _ resume: @escaping () -> Void) {
    run.idle.add(settler: resume, at: deadline)
  }

  /// Calls `resume` the next time that the timeline is idle after other work has run, and at the
  /// latest when it is idle at `deadline`. If a task is cancelled, that counts as other work.
  package func whenIdle(by deadline: Int64, _ resume: @escaping () -> Void) {
    run.idle.add(observer: resume, by: deadline)
  }

  /// Blocks the caller until the function that `begin` is given has been called, on any thread.
  /// Meanwhile the main actor is free, even if the caller is on it.
  package func block(_ begin: (_ wake: @escaping @Sendable () -> Void) -> Void) {
    let call = BlockedCall(in: run)
    begin { perform(call.wake) }
    call.wait()
  }

  /// Lets a `simulate` that joins the run loosen what may be left over at its end.
  package func allow(leftovers: RunSettings.LeftoverPolicy) {
    run.ending.leftovers = max(run.ending.leftovers, leftovers)
  }

  /// Has a task cancelled when the body returns, and keeps it from being a leak.
  package func keepInBackground<Success, Failure>(_ task: Task<Success, Failure>) {
    guard let own = Capture.findTask(task.address) else { return }
    withoutCapture { run.tasks.keepInBackground(own) }
  }

  /// Says that the calling task stands for a thread, so that the cooperative pool does not run short if it blocks.
  package func takeCallerForThread() {
    SimulatedTask.current?.standsForThread = true
  }

  /// What a report calls the caller, or its host if it has one.
  package var callerName: String? { callingAgent?.who.map { $0.host ?? $0.plain } }

  /// Marks the caller as only looking, so that its steps wake no other observer.
  /// Returns the previous setting, for the caller to restore.
  package func setObserving(_ isObserving: Bool) -> Bool {
    guard let agent = callingAgent else { return false }
    defer { agent.isObserving = isObserving }
    // What the task does after it stops looking may be what another waits for.
    if !isObserving { run.idle.noteProgress() }
    return agent.isObserving
  }

  /// Lets the search cancel a task. Returns false if that is running, but not in this run.
  package func allowCancelling<Success, Failure>(_ task: Task<Success, Failure>) -> Bool {
    guard let own = Capture.findTask(task.address), own.run === run else {
      return stillwater_task_is_finished(task.address)
    }
    run.scheduler.picker.allowCancelling(own)
    withoutCapture { run.scheduler.events.detail(.unknownUse) }
    return true
  }

  var callingAgent: Agent? { SimulatedTask.current?.agent ?? run.scheduler.current }

  func schedule(
    _ work: ClosureWork, on lane: @autoclosure @escaping () -> Lane?, after delay: Duration
  ) -> ScheduledWork {
    let deadline = deadline(after: delay)
    perform {
      run.scheduler.postBlock(run.scheduler.spawn(work), to: .begin(on: lane()), at: deadline)
    }
    return ScheduledWork {
      guard !hasEnded else { return }
      perform {
        withoutCapture { run.scheduler.events.detail(.unknownUse) }
        work.cancel()
      }
    }
  }
}
