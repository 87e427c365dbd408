import StillwaterKernel

/// Those who wait for the timeline to go idle: `settle()`, `advance(by:)` and polls.
@available(Stillwater 1, *)
final class IdleWaiters {
  /// One wait of an agent that polls a condition.
  private final class Observer {
    let resume: () -> Void
    var timeout: Alarm?
    var isDue: Bool = false

    init(_ resume: @escaping () -> Void) {
      self.resume = resume
    }
  }

  private unowned(unsafe) let run: Run
  private var settlers: [() -> Void] = []
  private var observers: [Observer] = []
  /// Checks of state that changes with no call to the run. Each returns whether it is still needed.
  private var checks: [() -> Bool] = []
  /// Whether any step but an observer's has run since they last looked.
  private var hasChanged: Bool = true
  /// The looks since time moved, or since any wait for idleness ended. Looks that only wake each other
  /// must let the clock move in the end.
  private var looks: Streak = Streak(limit: 16)

  init(run: Run) {
    self.run = run
  }

  /// Whether a wait has reached its deadline, and ends as soon as the timeline is idle.
  var hasDueWaiter: Bool { !settlers.isEmpty || observers.contains(where: \.isDue) }

  func noteStep() {
    hasChanged = true
  }

  /// Something has happened that no look brought about.
  func noteProgress() {
    hasChanged = true
    looks.reset()
  }

  func add(check: @escaping () -> Bool) {
    checks.append(check)
  }

  func add(settler: @escaping () -> Void, at deadline: Int64) {
    run.scheduler.clock.add(Alarm(isExact: true) { self.settlers.append(settler) }, at: deadline)
  }

  func add(observer resume: @escaping () -> Void, by deadline: Int64) {
    let observer = Observer(resume)
    let timeout = Alarm(isExact: true) { observer.isDue = true }
    observer.timeout = timeout
    observers.append(observer)
    run.scheduler.clock.add(timeout, at: deadline)
  }

  /// Call it when the timeline is idle. Returns whether that made work.
  func wake() -> Bool {
    performChecks() || wakeObservers() || wakeSettlers()
  }

  private func performChecks() -> Bool {
    guard !checks.isEmpty else { return false }
    var needed: [() -> Bool] = checks
    run.asUserCode { needed.removeAll { check in !check() } }
    checks = needed
    return run.scheduler.readyCount > 0
  }

  private func wakeObservers() -> Bool {
    guard !observers.isEmpty else { return false }
    let wakesAll = hasChanged && !looks.isAtLimit
    hasChanged = false
    if wakesAll { looks.extend() }
    let woken = observers.filter { wakesAll || $0.isDue }
    observers.removeAll { wakesAll || $0.isDue }
    for observer in woken {
      if observer.isDue { looks.reset() }
      observer.timeout?.cancel()
      run.asUserCode(observer.resume)
    }
    return !woken.isEmpty
  }

  private func wakeSettlers() -> Bool {
    guard !settlers.isEmpty else { return false }
    let woken = exchange(&settlers, with: [])
    looks.reset()
    run.asUserCode {
      for resume in woken { resume() }
    }
    return true
  }
}
