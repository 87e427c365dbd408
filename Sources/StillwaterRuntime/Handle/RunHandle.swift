import CInterpose
import StillwaterKernel
import StillwaterSearch

/// All that a model may ask of its run: announce, wait, wake, choose, set a timer and report.
///
/// Use it from a hook, where capture is paused, or from a timer or step that the model has posted. It does
/// not keep the run alive, so only what the run owns may store one.
@available(Stillwater 1, *)
package struct RunHandle {
  package typealias Address = UnsafeMutableRawPointer

  unowned(unsafe) let run: Run
  /// Whether the model that has this handle tells the search what each of its calls uses.
  private var announcesUses: Bool = false
  private var scheduler: Scheduler { run.scheduler }

  init(_ run: Run) {
    self.run = run
  }

  /// Takes the pointer that C gives each hook.
  package init(at address: Address) {
    run = Run.at(address)
  }

  /// This handle, for code that announces all that it uses.
  package var announcing: RunHandle {
    var handle = self
    handle.announcesUses = true
    return handle
  }

  // MARK: - The run and its caller

  /// The agent whose code has made the call. It is `nil` between two steps.
  package var caller: Agent? { scheduler.current }
  package var callingThread: Worker? { run.parking.worker }
  package var mainLane: Lane { run.mainLane }
  package var hasParkedSteps: Bool { !run.parking.steps.isEmpty }
  package var hasBodyReturned: Bool { run.ending.hasBodyReturned }
  /// Whether the watchdog has ended the run. A step may still be running then, and must change nothing.
  package var wasGivenUp: Bool { run.heartbeat.isSeized }
  /// Whether the run has ended with frames or tasks that will never let go of what they hold.
  package var hasDroppedWork: Bool { UnfinishedWork(run: run).wasDropped }
  /// Counts the runs of the process.
  package var serial: Int { run.serial }
  package var process: SharedProcess { run.process }
  package var initializers: Initializers { Initializers(run: run) }

  /// The run's model of one family of primitives, which is made when it is first used.
  package func model<Family: Model>(_ family: Family.Type) -> Family {
    if let model = modelIfUsed(family) { return model }
    let model = Family(run: Family.announcesUses ? announcing : RunHandle(run))
    if !Family.announcesUses { scheduler.events.detail(.touch(.system)) }
    run.models.append(model)
    return model
  }

  package func modelIfUsed<Family: Model>(_ family: Family.Type) -> Family? {
    guard let index = run.modelTypes.firstIndex(of: ObjectIdentifier(family)) else { return nil }
    if scheduler.events.isDetailed && !Family.announcesUses {
      scheduler.events.detail(.touch(.system))
    }
    return unsafeDowncast(run.models[index], to: family)
  }

  /// The run changes something outside the process, such as a file, which another run of it could meet.
  package func noteRealEffect() { run.settings.hasRealEffects = true }

  package var realDisk: RealDisk { run.settings.realDisk }
  package var hasDoneRealWork: Bool { run.outsideIfUsed != nil }
  /// Whether no other run of the test follows, or came before.
  package var isOnlyRun: Bool { run.purpose == .simulation }
  /// Whether the test's own code goes on in this process after the search.
  package var isOfClosure: Bool { run.settings.scope == .closure }
  /// Whether the test was never written for a simulation, and so may count on what this machine always does.
  package var isOfUnmodifiedTest: Bool { run.settings.adoption != nil }

  /// Whether the run, which has ended, is the one whose changes the real disk is to get.
  package var givesRealDiskItsState: Bool {
    !realDisk.hasHadPlainRun && (realDisk.isForReplay || run.ending.summary.constraints.isEmpty)
  }

  /// The life of the host that the caller works for, or `nil` for the test itself.
  package var boot: Boot? { scheduler.bootOfNewWork }
  /// `nil` until the test has made a host.
  package var hosts: HostTable? { run.hostsIfUsed }

  /// Gives the agents and timers that `body` makes to `boot`, or with `nil`, to no host.
  package func acting<Result>(for boot: Boot?, _ body: () -> Result) -> Result {
    run.hostsIfUsed == nil ? body() : scheduler.acting(for: boot, body)
  }

  /// The test does what has meaning only for real.
  package func askForRealRun() { run.settings.wantsRealRun = true }

  /// Keeps the watchdog from ending the run while `body`, which must not wait, changes what that would read.
  package func undisturbed<Result>(_ body: () -> Result) -> Result {
    run.heartbeat.holdingOffWatchdog(body)
  }

  /// Calls a function of the user's, with capture on.
  package func asUserCode(_ body: () -> Void) {
    run.asUserCode(body)
    noteReturn()
  }

  /// Other agents may have run since the model was last in control.
  private func noteReturn() {
    if !announcesUses { scheduler.events.detail(.touch(.system)) }
  }

  // MARK: - Announce

  /// Tells the search what the caller has done.
  package func announce(_ event: Event) { run.announce(event) }

  /// Lets a search switch to another agent, after work has been made ready. Call it last in a hook, since
  /// others may free what the hook was given.
  package func offerPoint() {
    run.points.offerAfterSignal()
    noteReturn()
  }

  /// Whether the search of this run may switch at a point at all.
  package var mayInterrupt: Bool { run.points.interest.asksStrategy }

  /// Whether a call comes from the user's code, and not from a library's. `object` is what the call is about.
  /// If that is in a variable, the variable's uses are no data race.
  package func isUsersCall(from callers: StillwaterCallers, on object: UnsafeRawPointer? = nil)
    -> Bool
  {
    guard ThreadPoints.isUsers(callers) else { return false }
    if let object { VariablePoints(run: run).noteLockStorage(object) }
    return true
  }

  /// Something new has been made at an address, so what was signalled through it means nothing now.
  package func forgetObject(at address: UInt) {
    scheduler.events.noteAllocation(at: address..<address + 1)
  }

  // MARK: - Wait

  /// A scheduling point: any ready agent may go before the caller goes on.
  package func yield() {
    run.parking.yield()
    noteReturn()
  }

  /// A report says that an agent in the list "waits for" its name.
  package func makeWaitList(named label: Resource.Label) -> WaitList {
    WaitList(named: label, in: scheduler)
  }

  /// Parks the caller until it is woken from `list`. Returns false if `deadline` came first.
  package func wait(in list: WaitList, until deadline: Int64 = VirtualClock.never) -> Bool {
    defer { noteReturn() }
    return run.parking.wait(in: list, until: deadline, mayStarvePool: true)
  }

  /// The agent that `wait` would park.
  package func agentToPark() -> Agent? { scheduler.agentToPark() }

  package func sleep(until deadline: Int64) {
    run.parking.sleep(until: deadline)
    noteReturn()
  }

  package func makeLane(
    _ kind: Lane.Kind, for queue: UnsafeMutableRawPointer, named label: Resource.Label
  ) -> Lane {
    Lane(kind, counterpart: queue, in: scheduler, named: label)
  }

  /// Waits for `lane`, and performs `work` on it as part of the caller's step.
  package func perform(_ work: any Work, on lane: Lane, access: Access) {
    run.parking.perform(work, on: lane, access: access)
  }

  /// Lets those that wait for the main lane have it, if the caller holds it.
  package func lendMainLane() {
    run.parking.lendingMainLane {}
    noteReturn()
  }

  // MARK: - Wake

  package func wake(_ agent: Agent) { scheduler.wake(agent) }
  package func wakeAll(in list: WaitList) { scheduler.wakeAll(in: list) }
  /// Grows whenever any agent is woken or posted.
  package var wakeCount: Int { scheduler.lastTicket }

  /// Makes an agent, which does nothing until it is posted.
  package func spawn(_ work: any Work, asGuest: Bool = false) -> Agent {
    scheduler.spawn(work, asGuest: asGuest)
  }

  package func post(_ agent: Agent, to operation: Operation = .begin()) {
    scheduler.post(agent, to: operation)
  }

  /// Posts a block of a queue, now or when the clock reaches `deadline`.
  package func postBlock(_ agent: Agent, to operation: Operation, at deadline: Int64 = 0) {
    scheduler.postBlock(agent, to: operation, at: deadline)
  }

  /// Ends an agent that has not begun.
  package func withdraw(_ agent: Agent) { scheduler.abandon(agent) }

  package func discardWaiting(on lane: Lane, where isDropped: (Agent) -> Bool) {
    scheduler.discardWaiting(on: lane, where: isDropped)
  }

  // MARK: - Choose

  /// Lets the search decide a race inside the system. Zero is what happens if everyone is on time.
  package func choose(count: Int) -> Int {
    guard count > 1 else { return 0 }
    return run.heartbeat.holdingOffWatchdog {
      scheduler.picker.pick(.race, below: count, for: caller)
    }
  }

  /// Lets the search decide whether the system does something that it is free to do, but seldom does. Zero is
  /// that it does not.
  package func takeLiberty(count: Int) -> Int {
    guard count > 1, let caller else { return 0 }
    return run.heartbeat.holdingOffWatchdog {
      scheduler.picker.pickLiberty(below: count, for: caller)
    }
  }

  /// Lets the search pick one of several outcomes that a test has asked for. Reducing moves it towards zero.
  package func chooseValue(count: Int) -> Int {
    guard count > 1 else { return 0 }
    return run.heartbeat.holdingOffWatchdog {
      scheduler.picker.pick(.value, below: count, for: caller)
    }
  }

  /// Lets the search decide whether a fault strikes the caller, if the test has allowed its `kind`. See `Faults`.
  package func meetsFault(_ kind: Faults.Kinds, named name: String, deed: @autoclosure () -> String)
    -> Bool
  {
    guard let faults = modelIfUsed(Faults.self), faults.kinds.contains(kind),
      !stillwater_is_in_section()
    else { return false }
    return faults.strikes(name, deed: deed())
  }

  /// The seed of the run's random numbers. Half a word keeps a token short.
  package func takeRandomSeed() -> UInt64 {
    let seed =
      run.conditions.randomSeed
      ?? run.settings.testID.followed(by: StableID(bits: run.conditions.seed)).bits >> 32
    run.usedConditions.randomSeed = seed
    return seed
  }

  /// Tests name files with UUIDs, so unless a token gives their seed, it is really random.
  package func takeUUIDSeed() -> UInt64 {
    let seed = run.usedConditions.uuidSeed ?? run.conditions.uuidSeed ?? .random(in: .min ... .max)
    run.usedConditions.uuidSeed = seed
    return seed
  }

  // MARK: - Set a timer

  /// This is the virtual time since the run began, in nanoseconds.
  package var now: Int64 { scheduler.clock.now }
  package var epoch: Epoch { run.epoch }

  package func setTimer(_ timer: any VirtualTimer, at deadline: Int64) {
    scheduler.clock.add(timer, at: deadline)
  }

  /// The end of a timeout in nanoseconds. One that is missing or negative has none.
  package func deadline(after timeout: Int64?) -> Int64 {
    guard let timeout, (0..<VirtualClock.endOfTime - now).contains(timeout) else { return .max }
    return now + timeout
  }

  /// The instant that a `dispatch_time_t` names.
  package func instant(of time: UInt64) -> Int64 { scheduler.clock.instant(of: time) }

  // MARK: - Report

  package var isTracing: Bool { run.isTracing }
  package var hasFailed: Bool { !run.journal.isClean }

  /// Adds a row to the trace, as the caller's unless it is `by` something else.
  package func note(_ text: @autoclosure () -> String, isForced: Bool = false, by: String? = nil) {
    run.tracer?.note(text(), isForced: isForced, by: by)
  }

  /// Adds a row that the report leads with, about what a crash has done to `host`.
  package func noteDamage(_ text: @autoclosure () -> String, to host: Host) {
    guard run.isReported else { return }
    run.journal.add(
      TraceRow(step: scheduler.stepCount, time: now, who: Name(host), event: .fault(text())))
  }

  /// Adds a sentence to the report, should the run fail.
  package func hint(_ sentence: @escaping () -> String) {
    run.ending.requests.hints.append(sentence)
  }

  /// Fails the run, which goes on. The function keeps the run alive, and is safe on any thread.
  package var fail: @Sendable (Finding) -> Void { { [run = run] in run.timeline.fail($0) } }

  /// Fails the run, which ends with the caller's step.
  package func stop(with finding: Finding) { run.stop(with: finding) }

  /// Fails the run, and leaves the caller's step for good.
  package func halt(with finding: Finding) { run.parking.halt(with: finding) }

  /// Fails the run for an escape, unless it has stopped already, as when a loop tries the same call again.
  package func report(_ escape: Escape) {
    run.heartbeat.holdingOffWatchdog {
      if !scheduler.isStopped { run.stop(with: .escaped(escape, place: .here)) }
    }
  }

  /// The same for a call that would act on the real world. If this returns, the caller must fail the call.
  package func refuse(_ escape: Escape) {
    report(escape)
    // The step goes on only after the verdict, so what it makes of the error is no second failure.
    guard stillwater_is_in_section() else { return run.parking.yieldToStoppedRun() }
    // A static that finished its initializer with this error would keep it for every later test.
    run.ending.abandonStep()
  }
}
