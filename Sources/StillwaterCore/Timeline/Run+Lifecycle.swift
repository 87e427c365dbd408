import CInterpose

// How a run begins and ends.
@available(Stillwater 1, *)
extension Run {
  /// Runs the body to its end. Call it on the stage, from the task whose values the body inherits.
  func perform() async {
    await withUnsafeContinuation { (continuation: UnsafeContinuation<Void, Never>) in
      onEnd = continuation
      stillwater_count_live_runs(1)
      start { await self.runBody() }
      Stage.shared.begin(self)
    }
  }

  private func runBody() async {
    do {
      try await settings.body(Simulation(run: self))
    } catch is BodySkipped {
      journal.hasBodyFailed = true
    } catch {
      journal.hasBodyFailed = true
      if !error.isAlreadyReported || journal.isClean { journal.record(.threw(error)) }
    }
    if isCurrent {
      hasBodyReturned = true
    } else {
      journal.record(.escaped(.wake("the body"), place: .unknown))
    }
  }

  /// The body has returned and nothing is ready: decides what becomes of anything unfinished.
  func handleLeftovers() {
    retireFinishedTasks()
    // Letting go of a task's result may have run a deinit that starts more work.
    if ready.count > 0 { return }
    guard hasLeftovers else {
      isOver = true
      return
    }
    if settings.leftovers == .cancel && cancelLeftoverTasks() { return }
    // Work left by a body that threw is a consequence, not a second failure.
    if !journal.hasBodyFailed, let finding: Finding = leftoverFinding() { journal.record(finding) }
    isOver = true
  }

  /// Deals with tasks that the body has left in `sim.outside`, unless they are to be waited for.
  /// Returns whether the run has moved or ended.
  func handleLeftoversOutside() -> Bool {
    guard hasBodyReturned, outsideCalls?.contains(where: { $0.continuation != nil }) == true else {
      return false
    }
    if journal.hasBodyFailed || settings.leftovers == .abandon {
      isOver = true
      return true
    }
    return settings.leftovers == .cancel && cancelLeftoverTasks()
  }

  private var hasLeftovers: Bool {
    if tasks.first != nil || timers.count > 0 || parking.count > 0 { return true }
    #if INTERPOSED
      // Only Dispatch can hold a block back when no step is parked.
      if dispatchModel != nil { return !queuedLeftovers.isEmpty }
    #endif
    return false
  }

  /// Blocks that wait on a suspended or blocked queue or on a group, and operations that never began.
  var queuedLeftovers: [Step] {
    var steps: [Step] = []
    for lane: Lane in lanes {
      steps += lane.waiting.filter { (step: Step) -> Bool in
        step.owner === step && !(step is TaskStep) && step.isLiveTimer
      }
    }
    #if INTERPOSED
      steps += dispatchModel?.groups.pendingNotifications ?? []
      steps += dispatchModel?.operations.pending ?? []
    #endif
    return steps
  }

  /// Returns false if every task has been cancelled already.
  private func cancelLeftoverTasks() -> Bool {
    let live: [TaskStep] = tasks.all.filter { (task: TaskStep) -> Bool in
      !task.isChild && !task.wasCancelledAsLeftover
    }
    for task: TaskStep in live {
      task.wasCancelledAsLeftover = true
      post(task.makeCancellation())
    }
    return !live.isEmpty
  }

  /// Called once the run is over, on a thread that is in no step.
  func conclude() {
    // A replay that ends before its last choice did not follow its schedule.
    if chooser.isUnfinished, journal.isClean { journal.record(divergenceFinding()) }
    let isUnfinished: Bool = ready.count > 0 || hasLeftovers
    abandonParkedSteps()
    for check: () -> Void in endChecks where hasBodyReturned {
      check()
    }
    if isUnfinished {
      // Freeing what unfinished work holds could trap: a group that was never left, for one.
      _ = Unmanaged.passRetained(self)
      #if INTERPOSED
        dispatchModel?.loans.giveAllBack()
      #endif
    } else {
      releaseModels()
    }
    finish()
  }

  /// Called by the watchdog, when it has taken the run from a thread that is stuck.
  func concludeAsBlocked(in phase: Heartbeat.Phase) {
    _ = Unmanaged.passRetained(self)
    journal.record(blockedFinding(in: phase))
    abandonParkedSteps()
    finish()
  }

  private func finish() {
    journal.close()
    stillwater_count_live_runs(-1)
    onEnd?.resume()
  }

  private func releaseModels() {
    endChecks = []
    notes = []
    shift = nil
    #if INTERPOSED
      dispatchModel = nil
    #endif
  }
}
