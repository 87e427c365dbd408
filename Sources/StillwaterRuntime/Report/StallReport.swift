import StillwaterKernel

/// Says who waits for what, in a run that cannot go on or that has ended too soon.
@available(Stillwater 1, *)
struct StallReport {
  private let run: Run
  private let locks: LockReport

  init(of run: Run) {
    self.run = run
    locks = LockReport(of: run)
  }

  func finding(for stop: Stop) -> Finding {
    switch stop {
    case .outOfSteps(let next): outOfSteps(next: next)
    case .cycle(let agents): cycle(of: agents)
    case .brokenInvariant(let violation): .brokenInvariant(violation)
    }
  }

  var deadlock: Finding {
    if var doubt = run.process.doubtAboutDeadlock {
      doubt.parties = unfinished
      return doubt
    }
    if let endlessLockWait { return endlessLockWait }
    return Finding(
      .deadlock, "Deadlock at \(time): the body is waiting, and nothing can wake it.",
      parties: unfinished, advice: explanations + StallAdvice(for: run, locks: locks).onDeadlock)
  }

  /// `nil` if what is left is no failure.
  var leak: Finding? {
    let isCancelling: Bool = run.ending.leftovers == .cancel
    guard run.ending.leftovers != .abandon else { return nil }
    let statics = StaticsWork(of: run)
    let tasks = run.tasks.all.filter { !$0.isBackground }
    let hasOwnTask = tasks.contains { statics?.includes($0) != true }
    let others = isCancelling ? [] : unfinishedBesidesTasks.filter { statics?.includes($0) != true }
    guard hasOwnTask || !others.isEmpty else { return nil }
    if let endlessLockWait { return endlessLockWait }
    let parties = tasks.filter { $0.isChild || statics?.includes($0) != true }.map(party) + others
    return Finding(
      .leak, "Leak at \(time): the body returned, but work is unfinished.", parties: parties,
      advice: explanations + StallAdvice(for: run, locks: locks).onLeak)
  }

  func starvation(by holder: Agent) -> Finding {
    let waiting = run.scheduler.heldBack.prefix(3).map { Party($0, "has no thread to run on") }
    let advice = """
      The cooperative pool has one thread for each core, and never adds one. So this hangs once as many tasks block \
      as there are cores. Await the result, or do the blocking call on a Dispatch queue.
      """
    return Finding(
      .deadlock,
      "Deadlock at \(time): a task blocks a thread of the cooperative pool that other tasks need.",
      parties: [party(parked: holder)] + waiting, advice: [advice])
  }

  var outOfThreads: Finding {
    Finding(
      .blocked, "Blocked: more than \(Parking.threadLimit) steps are in blocking calls at once.",
      parties: run.parking.steps.map { party(parked: $0.agent) },
      advice: ["Each needs a thread. Limit how many start at once, or wait without blocking."])
  }

  /// A block on the cycle that has not begun only stands between a queue and its target.
  private func cycle(of agents: [Agent]) -> Finding {
    let parked: [Agent] = agents.reversed().filter(\.isParked)
    let (what, advice) =
      if agents.allSatisfy({ locks.lock(wantedBy: $0) == nil }) {
        (
          "these calls of `sync` wait for each other",
          "Use `async` for one of them, or always take the queues in the same order."
        )
      } else if agents.count == 1 {
        (
          "a step waits for a lock that it holds itself",
          "Give the lock up before calling code that takes it, such as a callback."
        )
      } else {
        ("each of these holds what the next one waits for", "Always take them in the same order.")
      }
    return Finding(
      .deadlock, "Deadlock at \(time): \(what).",
      parties: parked.flatMap { locks.takings(by: $0) + [party(parked: $0)] },
      advice: locks.advice.isEmpty ? [advice] : locks.advice)
  }

  private func outOfSteps(next: Agent) -> Finding {
    let parties: [Party] = ([next] + run.scheduler.readyAgents).filter { $0.name != nil }.map {
      Party($0, "is still running", run.parking.place(of: $0) ?? sleeper(behind: $0)?.place)
    }
    let advice: String =
      run.loop.stepCountAtLastTick < run.scheduler.stepCount / 2
      ? """
      The clock moves only when nothing can run, so a loop that polls never lets a timer fire. \
      Await the result instead, or use `eventually`.
      """
      : "If this is a ticker that never ends, cancel it before the body waits."
    return Finding(
      .stepLimit,
      "Step limit: the run was still going after \(run.settings.stepLimit) steps, at \(time).",
      parties: parties,
      advice: [advice, "If the work is really this long, raise `limits: .init(steps:)`."])
  }

  /// The tasks besides the caller's.
  var otherTasks: [Party] { run.tasks.all.filter { !$0.isInOwnStep }.map(party) }

  private var time: String { formatTime(run.scheduler.clock.now) }

  /// Only the owner of a lock or condition could say who will release it, so this is no deadlock.
  private var endlessLockWait: Finding? {
    guard locks.hasUnexplainedWait || run.models.contains(where: { $0.stallCause == .realSignal })
    else {
      return nil
    }
    return Finding(
      .blocked, "Blocked at \(time): a step waits for a lock or condition that nothing releases.",
      parties: unfinished,
      advice: [
        """
        Do not hold a lock across a blocking call. If a real thread is to signal the condition, \
        wrap the wait in `try await sim.outside { … }`.
        """
      ])
  }

  private var explanations: [String] {
    run.ending.requests.stallNotes.compactMap { describe in describe() }
      + (run.models.map(\.stallAdvice) + [run.process.stallAdvice]).compactMap(\.self)
  }

  private var unfinished: [Party] { run.tasks.all.map(party) + unfinishedBesidesTasks }

  private var unfinishedBesidesTasks: [Party] {
    let blocks: [Agent] = run.parking.steps
      .filter { !(run.ending.hasBodyReturned && $0.worker.loan == .atRest) }.map(\.agent)
      .filter { !$0.isTask }
    let timers: [Party] = run.scheduler.clock.liveTimers.compactMap { timer, deadline in
      let subject: (any Reportable)? = (timer as? DelayedPost)?.agent ?? timer as? any Reportable
      guard let subject, subject.name != nil, !subject.isTask else { return nil }
      return Party(subject, "is due at \(formatTime(deadline))")
    }
    return blocks.map(party(parked:)) + timers + run.workThatNeverRan + locks.takings
  }

  /// The task that an agent is, or whose timer it is.
  private func sleeper(behind agent: Agent) -> SimulatedTask? {
    agent.isTask ? run.tasks.all.first { $0.agent.number == agent.number } : nil
  }

  private func party(_ task: SimulatedTask) -> Party {
    task.agent.isParked ? party(parked: task.agent) : Party(suspended: task, at: task.place)
  }

  /// The agent that closes a cycle is reported before its thread parks, and is the caller.
  private func party(parked agent: Agent) -> Party {
    let resource: Resource? = agent.awaitedResource ?? agent.pending.lane
    let wanted: Name? =
      locks.lock(wantedBy: agent).map { Name(text: $0) } ?? resource.map(Name.init)
    let isReady: Bool = agent.state == .ready
    var party: Party = Party(
      agent, isReady ? "is ready" : wanted == nil ? "sleeps" : "waits for",
      run.parking.place(of: agent) ?? (agent.isThread ? agent.place : .here))
    party.holds = agent.heldNames + locks.locks(heldBy: agent).map { Name(text: $0) }
    party.wants = isReady ? nil : wanted
    return party
  }
}
