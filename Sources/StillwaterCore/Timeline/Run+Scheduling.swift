import CInterpose
import StillwaterSearch

// Picking the next step, and running it.
@available(Stillwater 1, *)
extension Run {
  /// Runs steps on this thread. Returns true when the run is over, and false when the baton has
  /// gone to a parked step's thread.
  func drive(on strand: Strand) -> Bool {
    self.strand = strand
    stillwater_set_driven_run(address)
    defer { stillwater_set_driven_run(nil) }
    if let step: Step = handedOverStep {
      handedOverStep = nil
      execute(step)
    }
    while let step: Step = nextStep() {
      if parking.count > 0, let parked: Strand = parking.strand(resumedBy: step) {
        parked.wake()
        return false
      }
      execute(step)
    }
    return true
  }

  /// Returns the step that goes next, moving the clock if need be, or `nil` when the run is over.
  func nextStep() -> Step? {
    wasForced = false
    if parking.hasLockWaiters { wakeLockWaiters() }
    if stepCount % 1_000 == 999, !isOver { glanceAtOutsideWork() }
    catchUpWithRealWorld()
    while !isOver {
      guard let step: Step = pickStep() else {
        if !isOver { becomeIdle() }
        continue
      }
      stepCount += 1
      if stepCount > stepLimit {
        stop(with: stepLimitFinding(next: step))
        return nil
      }
      if !step.isObserving { idlers.hasChanged = true }
      if isTracing { trace(step) }
      return isOver ? nil : step
    }
    return nil
  }

  /// Asks the strategy, and ends the run if that finds it off its schedule.
  func decide(
    _ kind: Decision.Kind, count: Int, options: UnsafeMutablePointer<Option>?
  ) -> Int {
    guard let pick: Int = chooser.pick(kind, count: count, options: options) else {
      stop(with: divergenceFinding())
      return 0
    }
    if pick != 0 { wasForced = true }
    return pick
  }

  private func pickStep() -> Step? {
    if cancellable != nil, let cancellation: Step = pickCancellation() { return cancellation }
    while ready.count > 0, !isOver {
      let pick: Int =
        ready.count > 1 ? decide(.step, count: ready.count, options: ready.options) : 0
      if isOver { return nil }
      let step: Step = ready.remove(at: pick)
      guard let lane: Lane = step.lane else { return step }
      if step.isApproaching {
        step.isApproaching = false
        if lane.admitAtOnce(step) { return step }
        post(step)
      } else if lane.isOutranked(step), decide(.value, count: 2, options: nil) == 1 {
        lane.overtake(step)
        if let first: Step = lane.exclusiveHolder {
          ready.remove(first)
          return first
        }
      } else if !lane.stallIfSuspended(step) {
        return step
      }
    }
    return nil
  }

  private func execute(_ step: Step) {
    currentStep = step
    // A task may be posted to its next lane before this step ends.
    if let lane: Lane = step.lane {
      currentLane = lane
      performHoldingRealCounterpart(step, on: lane)
      lane.release()
      currentLane = nil
    } else {
      performCaptured(step)
    }
    currentStep = nil
  }

  /// Runs a step's code: the one place where control passes to the user.
  func performCaptured(_ step: Step) {
    let heartbeat: Heartbeat = self.heartbeat
    heartbeat.enter(.userCode)
    capture()
    #if INTERPOSED
      step.perform()
    #else
      performAsMember(step)
    #endif
    stillwater_end_capture()
    heartbeat.enter(.scheduler)
  }

  /// Makes this thread's calls and clocks the run's.
  func capture() {
    stillwater_capture(address, now, currentLane?.executor.identity)
  }

  /// Lets the scheduler make a call that must be captured, such as resuming a continuation.
  func withCapture(_ body: () -> Void) {
    let outer: UnsafeMutableRawPointer? = stillwater_pause_capture()
    capture()
    body()
    stillwater_resume_capture(outer)
  }

  /// A real hop is in its target's order before the lane that it left can run anything else.
  func completeDeparture(from lane: Lane) {
    guard let (step, serial) = lane.departure else { return }
    lane.departure = nil
    guard step.isApproaching, step.serial == serial else { return }
    ready.remove(step)
    step.isApproaching = false
    post(step)
  }

  private func trace(_ step: Step) {
    var row: TraceRow = TraceRow(
      step: stepCount, time: now, who: step.owner.name, event: .step(step.place),
      isForced: wasForced)
    // A block's own name says which queue it is on.
    if step is TaskStep || step is Waiter { row.lane = step.lane?.name }
    row.isTask = step.owner is TaskStep
    journal.add(row)
    if stepCount == lastStep { isOver = true }
  }
}
