import CInterpose

/// The rest of a step that is in a blocking call. Picking it gives the baton back to its thread.
@available(Stillwater 1, *)
class Waiter: Step {
  enum Reason {
    /// Nothing: the step only lets others go first.
    case turn
    case queue
    case semaphore
    case group
    case iterations
    case sleep
    case condition
    /// A lock, by the word that holds its owner's thread id, and that id.
    case lock(UnsafePointer<Int32>, Int32)
  }

  let reason: Reason
  private let parked: Step
  final var strand: Strand?
  final var heldLanes: [Lane] = []
  final var callSite: Place = .unknown
  final var timeout: Step?
  final var hasTimedOut: Bool = false

  init(for step: Step, reason: Reason) {
    self.reason = reason
    parked = step
    super.init(continuing: step)
  }

  /// Ends the wait.
  final func wake() {
    timeout?.isCancelled = true
    timeout = nil
    run.post(self)
  }

  override var owner: Step { parked }
  override var place: Place { callSite }
}

/// The steps of a run that are in blocking calls, each on a thread of its own.
@available(Stillwater 1, *)
struct Parking {
  /// Past this many, a step keeps going where it could have let others go first.
  static let politeLimit: Int = 32
  static let threadLimit: Int = 1_024

  var waiters: [Waiter] = []
  var hasLockWaiters: Bool = false
  /// How many scheduling points blocking calls have made in this run.
  var turnCount: Int = 0
  /// Whether one was left out because of `politeLimit`.
  var hasSkippedTurn: Bool = false
  /// The same as `waiters.count`, which is slow to ask at every step of a debug build.
  var count: Int = 0

  func strand(resumedBy step: Step) -> Strand? {
    guard let waiter: Waiter = step.owner.waiter, waiter === step else { return nil }
    return waiter.strand
  }
}

// Blocking calls. These are called from hooks: inside a step, with capture paused.
@available(Stillwater 1, *)
extension Run {
  /// A scheduling point: any ready step may go before the caller goes on.
  func offerTurn() {
    guard let currentStep else { return }
    guard parking.count < Parking.politeLimit else {
      if ready.count > 0 { parking.hasSkippedTurn = true }
      return
    }
    // Only the first run initializes a static, and a `print` should not change the schedule.
    if stillwater_is_in_section() { return }
    let waiter: Waiter = Waiter(for: currentStep, reason: .turn)
    parking.turnCount += 1
    // By default the caller goes on, but not for ever: it may be polling for another's work.
    if parking.turnCount % 100 == 0 { post(waiter) } else { postFirst(waiter) }
    park(waiter)
  }

  /// Parks the caller until `waiter` is woken or `deadline` comes. Returns false on a timeout.
  func park(_ waiter: Waiter, until deadline: Int64, onTimeout: @escaping () -> Void) -> Bool {
    if deadline <= Self.endOfTime {
      let timeout: Alarm = Alarm(for: waiter) { [unowned waiter] in
        onTimeout()
        waiter.hasTimedOut = true
        waiter.wake()
      }
      waiter.timeout = timeout
      setTimer(timeout, at: deadline)
    }
    park(waiter)
    return !waiter.hasTimedOut
  }

  /// Lets other steps run, on other threads, until `waiter` is picked.
  func park(_ waiter: Waiter) {
    heartbeat.enter(.scheduler)
    let step: Step = waiter.owner
    let lane: Lane? = currentLane
    let outer: [Lane] = outerLanes
    waiter.strand = strand
    if isTracing || !waiter.isReady { waiter.callSite = .here }
    waiter.heldLanes = heldLanes
    step.waiter = waiter
    parking.waiters.append(waiter)
    parking.count += 1
    (currentStep, currentLane, outerLanes) = (nil, nil, [])

    if case .queue = waiter.reason, let finding: Finding = cycleFinding(from: waiter) {
      stop(with: finding)
    } else if parking.count > Parking.threadLimit {
      stop(with: threadLimitFinding())
    }
    let next: Step? = nextStep()
    if next !== waiter { passBaton(to: next, from: waiter) }

    if let index: Int = parking.waiters.lastIndex(where: { (other: Waiter) in other === waiter }) {
      parking.waiters.remove(at: index)
    }
    parking.count -= 1
    step.waiter = nil
    (currentStep, currentLane, outerLanes, strand) = (step, lane, outer, waiter.strand)
    returnToUserCode()
  }

  /// Prepares a hook's return, after the clock or the current lane may have changed.
  func returnToUserCode() {
    capture()
    stillwater_end_capture()
    heartbeat.enter(.userCode)
  }

  /// Leaves the current step for good, in a run that has been stopped.
  func haltStep() {
    guard let currentStep else { return }
    park(Waiter(for: currentStep, reason: .turn))
  }

  private func passBaton(to next: Step?, from waiter: Waiter) {
    guard let shift, let own: Strand = waiter.strand else { return }
    if let next, let parked: Strand = parking.strand(resumedBy: next) {
      parked.wake()
    } else {
      handedOverStep = next
      Strand.start(serving: shift)
    }
    own.sleepInStep()
  }

  /// Ends the threads of steps that will never go on, which frees the real queues that they hold.
  func abandonParkedSteps() {
    guard parking.count > 0 else { return }
    for waiter: Waiter in parking.waiters where waiter.strand !== strand {
      waiter.strand?.abandon()
    }
  }

  /// Waits for a lock whose owner is a parked step, where the real call would block for ever.
  /// Returns false if `deadline` came first.
  func waitForLock(owner word: UnsafePointer<Int32>, until deadline: Int64) -> Bool {
    while parking.count > 0, let currentStep {
      let owner: Int32 = Self.lockOwner(word)
      guard parking.waiters.contains(where: { $0.strand?.threadID == owner }) else { break }
      parking.hasLockWaiters = true
      let waiter: Waiter = Waiter(for: currentStep, reason: .lock(word, owner))
      guard deadline > now, park(waiter, until: deadline, onTimeout: {}) else { return false }
    }
    return true
  }

  /// Unlocking is not captured, so each lock that is waited for is looked at between steps.
  func wakeLockWaiters() {
    parking.hasLockWaiters = false
    for waiter: Waiter in parking.waiters where !waiter.isReady {
      guard case .lock(let word, let owner) = waiter.reason else { continue }
      if Self.lockOwner(word) == owner { parking.hasLockWaiters = true } else { waiter.wake() }
    }
  }

  /// The top two bits of a futex word are flags.
  private static func lockOwner(_ word: UnsafePointer<Int32>) -> Int32 {
    word.pointee & 0x3fff_ffff
  }
}
