import CInterpose
import StillwaterKernel
import StillwaterSearch
import Synchronization

/// Blocking calls: keeps each step that has to wait on a thread of its own, while the run goes on.
///
/// Running other steps inside the wait, on the same stack, would be cheaper. But the outer step
/// could then not go on before the inner one had ended, which would show as a false deadlock.
///
/// Models call this from their hooks: inside a step, with capture paused.
@available(Stillwater 1, *)
final class Parking: RunPart {
  struct ParkedStep {
    let agent: Agent
    let worker: Worker
    /// The frame in which that thread waits, unless it has yet to begin.
    let frame: UnsafeRawPointer?
    fileprivate let waitsForHolder: Bool

    init(agent: Agent, worker: Worker, frame: UnsafeRawPointer?) {
      (self.agent, self.worker, self.frame) = (agent, worker, frame)
      waitsForHolder =
        agent.pending.kind == .enter
        || (agent.pending.kind == .wait && agent.pending.waitList?.findHolder != nil)
    }
  }

  static let threadLimit: Int = 1_024
  /// With this many steps parked, a call that need not wait is no scheduling point. As many may be interrupted.
  private static let yieldLimit: Int = 32
  /// With this many waiting in a `sync` or for a lock, whoever they stand behind goes next, with no decision.
  private static let crowdSize: Int = 64

  /// It is safe on any thread.
  let hasParkedStep: Atomic<Bool> = Atomic(false)

  /// The thread that holds the baton.
  var worker: Worker? {
    didSet { if let worker { run.baton?.noteCarrier(worker) } }
  }
  /// In the order that they parked.
  private(set) var steps: [ParkedStep] = [] {
    didSet { hasParkedStep.store(!steps.isEmpty, ordering: .relaxed) }
  }
  /// See `DefaultBudget`. A switch takes longer the more threads there are.
  private(set) var work: Int = 0
  private(set) var hasDroppedStep: Bool = false
  /// Whether a scheduling point was left out, because too many steps were parked.
  private(set) var hasSkippedYield: Bool = false
  /// The threads whose steps must never go on.
  private(set) var halted: [Worker] = []
  /// The agent that is in the middle of parking. It is no longer current, and not yet among `steps`.
  private var parkingAgent: Agent?
  private var crowdCount: Int = 0
  private var favours: Streak = Streak(limit: Scheduler.yieldStreak)

  /// The agent whose code is on the thread that holds the baton.
  var caller: Agent? { scheduler.current ?? parkingAgent }

  /// A scheduling point: any ready agent may go before the caller goes on.
  func yield() {
    // Only the first run initializes a static, and a `print` should not change the schedule.
    if hasRoom(beside: steps.count) && !stillwater_is_in_section() { park(scheduler.yield) }
  }

  /// Parks the caller of a run that has just stopped. It goes on in the wind-down, if there is one.
  func yieldToStoppedRun() {
    park(scheduler.yield)
  }

  /// Whether a step that need not wait may be parked all the same, when `count` such steps are.
  func hasRoom(beside count: Int) -> Bool {
    if count < Self.yieldLimit { return true }
    if scheduler.readyCount > 0 { hasSkippedYield = true }
    return false
  }

  /// Call it before a pick. Dispatch has only so many threads, so for real a queue or lock is served before
  /// more callers can come. Here every ready task would first come to its wait, and keep a thread.
  func relieveCrowd() {
    let limit = Self.crowdSize
    guard crowdCount >= limit, !favours.mustGiveWay(),
      let oldest = steps.first(where: \.waitsForHolder)
    else { return }
    let ahead = sequence(first: oldest.agent, next: \.awaitedResource?.blocker)
    guard let first = ahead.prefix(limit).first(where: { $0.state == .ready }) else { return }
    scheduler.picker.favour(first)
    hasSkippedYield = true
  }

  /// Call it before a pick. With no thread to spare, real work would wait for a sleeper to wake.
  func awaitFreeThread(advancingClock advance: () -> Bool) {
    guard steps.count >= Self.threadLimit, blockedCount >= Self.threadLimit else { return }
    while true {
      if let woken = steps.first(where: {
        $0.agent.state == .ready && $0.agent.pending.kind != .resume
      }) {
        scheduler.picker.favour(woken.agent)
        break
      }
      guard steps.contains(where: \.agent.isAsleep), advance() else { return }
    }
    hasSkippedYield = true
  }

  /// Waits to be woken from `list`. Returns false if `deadline` came first, or has passed.
  func wait(
    in list: WaitList, until deadline: Int64 = VirtualClock.never, mayStarvePool: Bool = false
  ) -> Bool {
    guard deadline > scheduler.clock.now else { return false }
    return park(mayStarvePool: mayStarvePool) { scheduler.block(in: list, until: deadline) }?
      .hasTimedOut == false
  }

  /// Lets other agents run, even if `deadline` has passed.
  func sleep(until deadline: Int64) {
    park { scheduler.block(in: nil, until: deadline) }
  }

  /// Waits for `lane`, and performs `work` on it as part of the caller's step.
  func perform(_ work: any Work, on lane: Lane, access: Access) {
    if run.points.interest.hasTrail { run.signs.lookForDeinit() }
    park(mayStarvePool: true) { scheduler.enter(lane, access: access) }
    Step.perform(work, holding: lane, access: access, in: run)
    scheduler.leaveLane(afterSync: true)
    returnToHook()
  }

  /// Lets others have the main lane during `wait`, and then those that are waiting for it, if the
  /// caller is on that lane.
  func lendingMainLane(during wait: () -> Void) {
    guard scheduler.currentLane?.kind == .main,
      let lease = run.baton?.mainQueueLease
    else { return wait() }
    lease.endStep()
    scheduler.leaveLane()
    wait()
    park { scheduler.enter(run.mainLane, access: .exclusive) }
    run.heartbeat.enter(.realCounterpart)
    lease.beginStep()
    if run.heartbeat.isSeized { lease.release() }
    returnToHook()
  }

  /// Stops the run, and leaves the caller's step for good. Between steps, this returns.
  func halt(with finding: Finding) {
    run.stop(with: finding)
    if scheduler.current != nil { abandonCaller() }
  }

  /// Stops the run, and leaves the caller's code for good, in a step or not.
  func abandonCaller() -> Never {
    scheduler.stop()
    if let own = worker {
      halted.append(own)
      sleep(until: VirtualClock.never)
      // It was between two steps, and so in the middle of our own work.
      run.ending.isIntact = false
      if run.baton?.handOver() == true { own.sleepInStep() }
    }
    Worker.abandonStep()
  }

  /// The user's blocking call, if the agent is parked.
  ///
  /// Unwinding a stack takes longer than a switch, so a thread does it only when a report asks.
  func place(of agent: Agent) -> Place? {
    guard let step = step(of: agent), let frame = step.frame else { return nil }
    var place: Place?
    let unwind: () -> Void = { place = .frames(stillwater_frames_from(frame)) }
    if step.worker === worker { unwind() } else { step.worker.performWhileParked(unwind) }
    return place
  }

  /// Lets a parked step that has been picked go on. The caller must not touch the run again.
  func passBaton(to agent: Agent) {
    step(of: agent)?.worker.wake()
  }

  /// Ends the threads of steps that will never go on, which frees the real queues that they hold.
  func abandonAll() {
    let parked = steps.map(\.worker)
    let others = halted.filter { thread in !parked.contains { $0 === thread } } + parked
    if !others.isEmpty { hasDroppedStep = true }
    for other in others where other !== worker { other.abandon() }
  }

  /// The same for some steps, in a run that goes on without them. Call it from no step.
  func abandon(where isHopeless: (ParkedStep) -> Bool) {
    for step in steps.filter(isHopeless) {
      hasDroppedStep = true
      remove(step.agent)
      halted.removeAll { $0 === step.worker }
      step.worker.abandon(byReturning: step.agent.state == .blocked)
      (step.agent.work as? any AbandonedWork)?.wasAbandoned()
      scheduler.abandon(step.agent)
    }
  }

  /// Drops the steps of a host that has crashed, which let go of nothing but their locks. Returns their agents.
  func dropSteps(of boot: Boot) -> [Agent] {
    let dropped = steps.filter { $0.agent.boot === boot }
    for step in dropped {
      hasDroppedStep = true
      remove(step.agent)
      halted.removeAll { $0 === step.worker }
      if let work = step.agent.work { boot.remains.append(work) }
      step.worker.abandon()
      scheduler.abandon(step.agent)
    }
    return dropped.map(\.agent)
  }

  private func step(of agent: Agent) -> ParkedStep? {
    steps.last { $0.agent === agent }
  }

  /// Tells the scheduler what the caller waits for, and runs others until the caller is picked.
  @discardableResult
  func park(mayStarvePool: Bool = false, _ announce: () -> Agent?) -> Agent? {
    let run: Run = run
    guard scheduler.current != nil, let own = worker else { return nil }
    run.heartbeat.enter(.engine)
    defer { if !own.isAbandoned { returnToHook() } }
    parkingAgent = scheduler.current
    let parked = announce()
    parkingAgent = nil
    if parked?.state == .blocked { own.points.pointee.rereads.clear() }
    guard let agent = parked else { return nil }
    if mayStarvePool && NarrowPool.mayBeStarved(by: agent, in: run) {
      run.loop.narrowPool(to: agent)
    }
    add(ParkedStep(agent: agent, worker: own, frame: stillwater_current_frame()))
    work += 8_000 + 100 * steps.count

    let next = run.loop.nextAgent()
    if next !== agent {
      if let next, next.pending.kind != .begin {
        passBaton(to: next)
      } else if run.baton?.handOver() == false {
        Worker.abandonStep()
      }
      own.sleepInStep()
      guard !own.isAbandoned else { return nil }
      worker = own
    }
    remove(agent)
    run.loop.pool?.noteResumed(agent)
    return agent
  }

  func add(_ step: ParkedStep) {
    steps.append(step)
    if step.waitsForHolder { crowdCount += 1 }
    guard steps.count > Self.threadLimit, blockedCount > Self.threadLimit else { return }
    // The report unwinds every thread, which a wind-down must not do again at each step.
    if run.ending.windDown == nil { run.stop(with: StallReport(of: run).outOfThreads) }
    scheduler.stop()
  }

  func remove(_ agent: Agent) {
    guard let index = steps.lastIndex(where: { $0.agent === agent }) else { return }
    if steps.remove(at: index).waitsForHolder { crowdCount -= 1 }
  }

  /// The threads that the program itself keeps. Those of interrupted steps are the search's doing.
  private var blockedCount: Int { steps.count - run.points.interruptions.count }

  private func returnToHook() {
    let run: Run = run
    run.refreshThread()
    ThreadPoints.current?.pointee.beginEpoch()
    run.heartbeat.enter(.userCode)
  }
}

/// Work that has something to let go of when its step is dropped half way.
@available(Stillwater 1, *)
package protocol AbandonedWork {
  func wasAbandoned()
}
