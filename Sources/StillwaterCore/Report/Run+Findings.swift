import CInterpose

// Says what is wrong with a run that cannot go on, or that has ended too soon.
@available(Stillwater 1, *)
extension Run {
  func deadlockFinding() -> Finding {
    retireFinishedTasks()
    if let finding: Finding = lockFinding() { return finding }
    let isOnlyQueues: Bool = parking.waiters.contains(where: \.isWaitingForQueue)
    let outside: String = """
      If it waits for real work (a thread, a file, the network), wrap that work in \
      `try await sim.outside { … }`. Otherwise, look for a continuation that is never resumed, a \
      stream that is never finished, or tasks that wait for each other.
      """
    return Finding(
      .deadlock, "Deadlock at \(formatTime(now)): the body is waiting, and nothing can wake it.",
      parties: unfinishedParties,
      advice: explanations + (isOnlyQueues ? [] : [outside] + Escape.portableAdvice))
  }

  /// Follows who holds the queue that `start` waits for, and returns a finding if that leads back.
  func cycleFinding(from start: Waiter) -> Finding? {
    var cycle: [Waiter] = [start]
    var blocker: Step? = start.awaitedLane?.exclusiveHolder
    while let step: Step = blocker, cycle.count <= parking.count {
      // A step that has passed its own queue may still be waiting for that queue's target.
      if let lane: Lane = step.awaitedLane {
        blocker = lane.exclusiveHolder
        continue
      }
      guard let waiter: Waiter = step.owner.waiter, waiter.isWaitingForQueue else { return nil }
      if waiter === start {
        return Finding(
          .deadlock, "Deadlock at \(formatTime(now)): these calls of `sync` wait for each other.",
          parties: cycle.reversed().map(party),
          advice: ["Use `async` for one of them, or always take the queues in the same order."])
      }
      cycle.append(waiter)
      blocker = waiter.awaitedLane?.exclusiveHolder
    }
    return nil
  }

  /// Returns `nil` if what is left is no failure.
  func leftoverFinding() -> Finding? {
    let isCancelling: Bool = settings.leftovers == .cancel
    if settings.leftovers == .abandon || (isCancelling && tasks.first == nil) { return nil }
    if let finding: Finding = lockFinding() { return finding }
    let parties: [Party] = isCancelling ? tasks.all.map(party) : unfinishedParties
    guard !parties.isEmpty else { return nil }
    let advice: String =
      isCancelling
      ? "These tasks ignored their cancellation. To leave them behind, pass `leftovers: .abandon`."
      : """
      Any assertion in that work has not run. Await it, or let time pass with \
      `sim.advance(by:)`. If it is meant to go on for ever, pass `leftovers: .cancel`. If a \
      static started it, give each run an instance of its own: a task cannot outlive its run.
      """
    return Finding(
      .leak, "Leak at \(formatTime(now)): the body returned, but work is unfinished.",
      parties: parties, advice: explanations + [advice])
  }

  func stepLimitFinding(next: Step) -> Finding {
    let running: [Step] = ([next] + ready.steps).filter { (step: Step) in step.owner.name != nil }
    let parties: [Party] = running.map { (step: Step) in
      Party(step, "is still running", (step as? Waiter ?? step.owner).place)
    }
    let advice: String =
      stepCountAtLastTick < stepCount / 2
      ? """
      The clock moves only when nothing can run, so a loop that polls never lets a timer fire. \
      Await the result instead, or use `eventually`.
      """
      : "If this is a ticker that never ends, cancel it before the body waits."
    return Finding(
      .stepLimit,
      "Step limit: the run was still going after \(settings.limits.steps) steps, at "
        + "\(formatTime(now)).",
      parties: parties,
      advice: [advice, "If the work is really this long, raise `limits: .init(steps:)`."])
  }

  func threadLimitFinding() -> Finding {
    Finding(
      .blocked,
      "Blocked: more than \(Parking.threadLimit) steps are in blocking calls at once.",
      parties: parking.waiters.map(party),
      advice: ["Each needs a thread. Limit how many start at once, or wait without blocking."])
  }

  /// Only an unsafe continuation gets this far. A checked one traps first.
  func doubleResumeFinding(of task: TaskStep) -> Finding {
    Finding(
      .assertion, "A continuation was resumed twice. For real, this corrupts memory.",
      parties: [Party(task, "was resumed already"), Party(currentStep, "resumed it again", .here)],
      advice: ["Whoever resumes a continuation must take it out of shared state first."])
  }

  func divergenceFinding() -> Finding {
    Finding(
      .diverged,
      "Diverged at step \(stepCount + 1): the token's schedule does not fit this code.",
      advice: [
        """
        The code has changed since the token was made, or the token is another test's (run one \
        test with `--filter`). Search again for a new token.
        """
      ])
  }

  /// Made on the watchdog's thread, so it reads only what a step never changes.
  func blockedFinding(in phase: Heartbeat.Phase) -> Finding {
    let limit: String = formatTime(settings.limits.watchdog.saturatedNanoseconds)
    let raise: String = "If it is only slow, raise `limits: .init(watchdog:)`."
    var parties: [Party] = []
    if let currentStep, let strand {
      let place: Place = .frames(stillwater_frames_of_thread(strand.threadID))
      parties.append(Party(currentStep, "is stuck", place))
    }
    switch phase {
    case .outsideWork:
      return Finding(
        .blocked, "Blocked: `sim.outside` did not finish within \(limit) of real time.",
        advice: [
          """
          The timeline is not idle while it runs, so it cannot wait for a timer, nor for what comes \
          after a `settle()` or an `eventually`.
          """, raise,
        ])
    case .realCounterpart:
      return Finding(
        .blocked,
        "Blocked: a real thread never let go of \(currentLane?.name ?? "an actor").",
        parties: parties,
        advice: [
          """
          A step holds the real queue or actor while it runs. Look for a test that blocks it, \
          such as one that waits on the main thread for this simulation.
          """
        ])
    case .userCode, .scheduler:
      return Finding(
        .blocked, "Blocked: one step held its thread for more than \(limit) of real time.",
        parties: parties,
        advice: [
          """
          Look for a loop that never suspends, or a wait for a lock, a file or a socket. Wrap real \
          work in `try await sim.outside { … }`.
          """, raise,
        ])
    }
  }

  /// Only the owner of a lock or condition could say who will release it, so this is no deadlock.
  private func lockFinding() -> Finding? {
    guard parking.waiters.contains(where: \.isWaitingForLock) else { return nil }
    return Finding(
      .blocked,
      "Blocked at \(formatTime(now)): a step waits for a lock or condition that nothing releases.",
      parties: unfinishedParties,
      advice: [
        """
        Do not hold a lock across a blocking call. If a real thread is to signal the condition, \
        wrap the wait in `try await sim.outside { … }`.
        """
      ])
  }

  private var explanations: [String] {
    var sentences: [String] = notes.compactMap { (describe: () -> String?) in describe() }
    #if INTERPOSED
      if dispatchModel?.operations.pending.isEmpty == false { sentences.append(Operations.advice) }
    #endif
    return sentences
  }

  private var unfinishedParties: [Party] {
    var parties: [Party] = tasks.all.map(party)
    parties += parking.waiters.filter { (waiter: Waiter) in !(waiter.owner is TaskStep) }.map(party)
    for (timer, deadline) in timers.sorted where timer.isLiveTimer && timer.name != nil {
      parties.append(Party(timer, "is due at \(formatTime(deadline))"))
    }
    return parties + queuedLeftovers.map { (step: Step) in Party(step, "never ran") }
  }

  private func party(_ task: TaskStep) -> Party {
    if let waiter: Waiter = task.waiter { return party(waiter) }
    if let lane: Lane = task.awaitedLane { return Party(task, "waits for \(lane.name)") }
    guard let deadline: Int64 = task.sleep?.deadline ?? task.clockDeadline else {
      return Party(task, "is suspended")
    }
    let end: String = deadline > Self.endOfTime ? "for ever" : "until \(formatTime(deadline))"
    return Party(task, "sleeps \(end)")
  }

  private func party(_ waiter: Waiter) -> Party {
    let wait: String =
      switch waiter.reason {
      case .turn: "is ready"
      case .queue: "waits for \((waiter.awaitedLane ?? waiter.lane)?.name ?? "a queue")"
      case .semaphore: "waits for a semaphore"
      case .group: "waits for a group"
      case .iterations: "waits in concurrentPerform"
      case .sleep: "sleeps"
      case .condition: "waits for a condition"
      case .lock: "waits for a lock"
      }
    let held: [String] = waiter.heldLanes.filter { $0.width != .unlimited }.map(\.name)
    return Party(waiter, held.isEmpty ? wait : "holds \(held.joined(separator: ", ")), \(wait)")
  }
}

@available(Stillwater 1, *)
extension Waiter {
  fileprivate var isWaitingForQueue: Bool {
    if case .queue = reason { !isReady } else { false }
  }

  fileprivate var isWaitingForLock: Bool {
    switch reason {
    case .lock, .condition: timeout == nil
    default: false
    }
  }
}
