#if INTERPOSED
  import CInterpose
  import Dispatch
  import StillwaterKernel

  /// Tasks that the runtime has put in a real actor's mailbox.
  ///
  /// The standard library's own hops do not pass our `swift_task_switch`. If one cannot enter its
  /// actor at once, the task runs uncaptured until it is back in the user's code, whose first hop
  /// sends it to the inbox. No other step runs meanwhile, so the task has still run alone.
  final class AwayTasks {
    private struct Absence {
      let task: SimulatedTask
      /// Set if the job that drains the mailbox has gone to the executor that the task prefers, and
      /// so comes in a step. Until then nobody can have the actor.
      var closedLane: Lane?
      /// From a mailbox, the standard library may hop on to the executor that the task prefers. That
      /// is then on a real thread too, but still none of the user's code has run there.
      var wasInMailbox: Bool
    }

    private static let patienceWithDrain: DispatchTimeInterval = .seconds(1)
    /// A real thread has such a lock only for an instant, so it is never seen this often in a row.
    private static let looksAtTaskLocks: Int = 100

    private unowned(unsafe) let run: Run
    private var absences: [Absence] = []
    /// A cancellation handler runs under its task's lock, which the task needs in order to come back.
    private var isHandlerInterrupted: Bool = false

    init(run: Run) {
      self.run = run
    }

    /// Call it when a job has left its task neither suspended nor with us.
    func add(_ task: SimulatedTask) {
      // The caller of `Task.immediate` may have been interrupted, and so tell of this late.
      guard !absences.contains(where: { $0.task === task }) else { return }
      let prefersExecutor = stillwater_task_has_executor_preference(task.address)
      if prefersExecutor { task.hasUsedOwnExecutor = true }
      var absence = Absence(task: task, wasInMailbox: task.mailbox != nil)
      if task.hasUsedOwnExecutor, let executor = task.awaitedExecutor {
        guard !Self.isUsers(executor, prefersExecutor: prefersExecutor) else { return }
        if prefersExecutor, let actor = task.mailbox, stillwater_actor_awaits_drain(actor) {
          absence.closedLane = run.tasks.lane(of: executor)
          absence.closedLane?.setSuspended(true)
        }
      }
      // A test that keeps jobs in a queue of its own has chosen their order, and runs them within one step.
      if isWithReplacedHook(task) { run.points.isCalm = true }
      absences.append(absence)
    }

    /// Waits for those that no step of the run is keeping.
    func awaitReturns() {
      if !run.points.hasInterruptedStep { isHandlerInterrupted = false }
      guard !absences.isEmpty, !isHandlerInterrupted else { return }
      for index in absences.indices where absences[index].closedLane != nil {
        guard absences[index].task.mailbox == nil else { continue }
        absences[index].closedLane.take()?.setSuspended(false)
      }
      let kept = run.parking.steps.flatMap(\.agent.heldLanes) + absences.compactMap(\.closedLane)
      run.heartbeat.enter(.realCounterpart)
      var arrivals: [Arrival] = []
      absences.removeAll { absence in
        guard let own = awaitReturn(of: absence.task, unlessBehind: kept) else { return false }
        // A real thread may have drained the mailbox since the look above.
        absence.closedLane?.setSuspended(false)
        arrivals += own.map {
          absence.wasInMailbox ? Arrival(cause: .expected, task: $0.task, deliver: $0.deliver) : $0
        }
        return true
      }
      run.heartbeat.enter(.engine)
      run.outside.deliver(arrivals)
    }

    /// Call it when the timeline is idle. A drain that no step has done is a real thread's.
    func awaitRealDrain() -> Bool {
      guard let task = absences.first(where: { $0.closedLane != nil })?.task,
        run.parking.steps.isEmpty, !run.scheduler.clock.hasTimers
      else { return false }
      let limit: DispatchTime = .now() + Self.patienceWithDrain
      while task.mailbox != nil && DispatchTime.now() < limit {
        run.inbox.wait(atMost: .milliseconds(1))
      }
      awaitReturns()
      return !absences.contains { $0.task === task }
    }

    private static func isUsers(_ executor: StillwaterExecutor, prefersExecutor: Bool) -> Bool {
      guard executor.identity != nil else { return prefersExecutor }
      return executor.isCustom && executor.identity != HopExecutor.reference.identity
    }

    /// `nil` if the task is in the mailbox of one of `lanes`, or an interrupted step is in its way.
    private func awaitReturn(of task: SimulatedTask, unlessBehind lanes: [Lane]) -> [Arrival]? {
      var lockedCount = 0
      while true {
        let isAway = task.isAway && !run.heartbeat.isSeized
        let arrivals = run.inbox.take { $0.task === task }
        guard isAway && arrivals.isEmpty else { return arrivals }
        if isWithReplacedHook(task) { return nil }
        if !lanes.isEmpty, let actor = task.mailbox,
          lanes.contains(where: { $0.counterpart == actor })
        {
          return nil
        }
        lockedCount = mayBeLockedOut(task) ? lockedCount + 1 : 0
        if lockedCount == Self.looksAtTaskLocks { isHandlerInterrupted = true }
        if isHandlerInterrupted { return nil }
        run.inbox.wait(atMost: .milliseconds(1))
      }
    }

    /// Only a step can bring such a task back.
    private func isWithReplacedHook(_ task: SimulatedTask) -> Bool {
      EnqueueHook.isReplaced && task.awaitedExecutor.map { $0.identity == nil } == true
    }

    private func mayBeLockedOut(_ away: SimulatedTask) -> Bool {
      run.points.hasInterruptedStep
        && run.tasks.all.contains {
          ($0 === away || !$0.isAsyncLet) && stillwater_task_is_locked($0.address)
        }
    }
  }

  extension SimulatedTask {
    fileprivate var awaitedExecutor: StillwaterExecutor? {
      var executor: StillwaterExecutor = .generic
      return isWithRuntime && stillwater_awaited_executor(address, &executor) ? executor : nil
    }

    /// The actor in whose real mailbox the task is.
    fileprivate var mailbox: UnsafeMutableRawPointer? {
      awaitedExecutor.flatMap { stillwater_is_default_actor($0) ? $0.identity : nil }
    }
  }
#endif
