import CInterpose

/// A queue or an actor: a first-in-first-out lock that steps pass through on their way to ready.
///
/// A step holds its lane, and every lane that this targets, from the moment it is let through
/// until it ends. So a serial lane offers only its head, also while that head is parked.
@available(Stillwater 1, *)
final class Lane {
  enum Width {
    case serial
    /// Many steps at once, or one barrier.
    case concurrent
    /// A global queue, which orders nothing and ignores barriers.
    case unlimited
  }

  unowned(unsafe) let run: Run
  let width: Width
  let real: RealCounterpart
  /// The executor that a task's job must run on here. It is the generic one for a queue.
  let executor: StillwaterExecutor
  private let makeName: () -> String

  @exclusivity(unchecked) private(set) var target: Lane?
  /// A new target, which takes effect when no step holds the old one through this lane.
  @exclusivity(unchecked) private var nextTarget: Lane??
  @exclusivity(unchecked) private(set) var isSuspended: Bool = false
  /// The step that has been let through and shuts out all others.
  @exclusivity(unchecked) private(set) var exclusiveHolder: Step?
  @exclusivity(unchecked) private var holderCount: Int = 0
  @exclusivity(unchecked) private var first: Step?
  @exclusivity(unchecked) private var last: Step?
  /// Steps that were let through just before the lane was suspended.
  private var stalled: [Step] = []

  /// A task that left this lane for another, and must be in its order before this one goes on.
  @exclusivity(unchecked) var departure: (step: Step, serial: Int)?
  var timerArrival: TimerArrival?
  /// The blocks of a serial queue count as one agent. Zero until the first is posted.
  @exclusivity(unchecked) var agent: Int = 0

  init(
    in run: Run, width: Width, real: RealCounterpart,
    executor: StillwaterExecutor = .generic, name: @escaping () -> String
  ) {
    self.run = run
    self.width = width
    self.real = real
    self.executor = executor
    makeName = name
  }

  var name: String { makeName() }

  /// The steps that wait their turn here, oldest first.
  var waiting: [Step] {
    guard let first else { return stalled }
    return stalled + Array(sequence(first: first) { (step: Step) -> Step? in step.nextInLane })
  }

  /// Whether this is the main queue, or targets it.
  var leadsToMain: Bool {
    if case .main = real { return true }
    return target?.leadsToMain ?? false
  }

  func submit(_ step: Step, atFront: Bool = false) {
    if case .unlimited = width { return run.ready.append(step) }
    step.awaitedLane = self
    if atFront {
      step.nextInLane = first
      first = step
      if step.nextInLane == nil { last = step }
    } else if case .actor = real, let last, last.priority < step.priority {
      insert(step, afterPrioritiesAbove: step.priority - 1)
    } else {
      if let last { last.nextInLane = step } else { first = step }
      last = step
    }
    admit(keepingPlace: atFront)
  }

  /// Lets an approaching step in ahead of those that were posted after it set out.
  ///
  /// Returns false if it must queue. Only for serial lanes without a target: actors.
  func admitAtOnce(_ step: Step) -> Bool {
    guard let holder: Step = exclusiveHolder else {
      holderCount = 1
      exclusiveHolder = step
      return true
    }
    guard holder.isReady, holder.serial > step.serial else { return false }
    // Where priorities differ, the holder need not be the step that has waited longest.
    if holder.priority != step.priority && waiting.contains(where: { $0.serial < step.serial }) {
      return false
    }
    run.ready.remove(holder)
    exclusiveHolder = step
    putBack(holder)
    return true
  }

  /// Whether a step of higher priority has come since `holder` was let through. For real, it would
  /// go first unless the holder had begun by then.
  func isOutranked(_ holder: Step) -> Bool {
    guard let first, case .actor = real else { return false }
    return first.priority > holder.priority
  }

  /// Gives the lane to the first step that waits, in place of `holder`, which has not begun.
  func overtake(_ holder: Step) {
    putBack(holder)
    release()
  }

  private func putBack(_ holder: Step) {
    holder.awaitedLane = self
    if case .actor = real {
      insert(holder, afterPrioritiesAbove: holder.priority)
    } else {
      submit(holder, atFront: true)
    }
  }

  /// An actor's mailbox is ordered by priority, and then by arrival.
  private func insert(_ step: Step, afterPrioritiesAbove priority: UInt8) {
    var previous: Step?
    var next: Step? = first
    while let other: Step = next, other.priority > priority {
      previous = other
      next = other.nextInLane
    }
    step.nextInLane = next
    if let previous { previous.nextInLane = step } else { first = step }
    if next == nil { last = step }
  }

  /// Ends one step's hold on this lane and its targets.
  func release() {
    if case .unlimited = width { return }
    holderCount -= 1
    exclusiveHolder = nil
    let heldTarget: Lane? = target
    if let nextTarget { retarget(to: nextTarget) }
    // A real queue keeps its place on its target until it is empty.
    admit(keepingPlace: heldTarget === target)
    heldTarget?.release()
  }

  func retarget(to lane: Lane?) {
    nextTarget = holderCount > 0 ? .some(lane) : .none
    if holderCount == 0 { target = lane }
  }

  /// Keeps back a ready step if this lane, or one that it targets, was suspended in the meantime.
  func stallIfSuspended(_ step: Step) -> Bool {
    guard isSuspended else { return target?.stallIfSuspended(step) ?? false }
    stalled.append(step)
    return true
  }

  func setSuspended(_ isSuspended: Bool) {
    self.isSuspended = isSuspended
    guard !isSuspended else { return }
    for step: Step in stalled {
      run.ready.append(step)
    }
    stalled = []
    admit(keepingPlace: false)
  }

  private func admit(keepingPlace: Bool) {
    var atFront: Bool = keepingPlace
    while !isSuspended, let step: Step = first {
      if exclusiveHolder != nil { return }
      if isExclusive(step) {
        if holderCount > 0 { return }
        exclusiveHolder = step
      }
      holderCount += 1
      first = step.nextInLane
      step.nextInLane = nil
      if first == nil { last = nil }
      step.awaitedLane = nil
      if let target { target.submit(step, atFront: atFront) } else { run.ready.append(step) }
      atFront = false
    }
  }

  private func isExclusive(_ step: Step) -> Bool {
    if case .serial = width { return true }
    return step.isBarrier && step.lane === self
  }
}
