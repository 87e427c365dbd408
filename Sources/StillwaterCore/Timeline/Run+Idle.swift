/// Those who wait for the timeline to go idle.
@available(Stillwater 1, *)
struct Idlers {
  /// Tasks in `settle()`, or at the end of `advance(by:)`.
  var settlers: [UnsafeContinuation<Void, Never>]?
  /// Tasks that poll a condition.
  var observers: [IdleObserver]?
  /// Checks of state that changes with no call to the run. Each returns whether it is still needed.
  var checks: [() -> Bool]?
  /// Whether any step but an observer's has run since they last looked.
  var hasChanged: Bool = false
  /// How often they have looked since time moved, or since any wait for idleness ended.
  var looksInARow: Int = 0

  /// A condition that wakes other work each time would otherwise keep the clock from ever moving.
  static let lookLimit: Int = 16

  /// Something has happened that no look brought about.
  mutating func noteProgress() {
    hasChanged = true
    looksInARow = 0
  }
}

/// One wait of a task that polls a condition.
@available(Stillwater 1, *)
final class IdleObserver {
  let continuation: UnsafeContinuation<Void, Never>
  var timeout: Step?
  var isDue: Bool = false

  init(continuation: UnsafeContinuation<Void, Never>) {
    self.continuation = continuation
  }
}

// What happens when no step is ready.
@available(Stillwater 1, *)
extension Run {
  /// Does the first of these that applies, and so either makes progress or ends the run.
  func becomeIdle() {
    if flushRealWorld() || deliverArrivals() { return }
    if handleLeftoversOutside() || awaitOutsideWork() { return }
    if performIdleChecks() { return }
    if releaseObservers() || releaseSettlers() { return }
    if discardDeadTimers() { return }
    if hasBodyReturned { return handleLeftovers() }
    if timers.firstDeadline <= Self.endOfTime { return fireNextTimers() }
    if !awaitLateWake() { stop(with: deadlockFinding()) }
  }

  func addSettler(_ continuation: UnsafeContinuation<Void, Never>) {
    if idlers.settlers == nil { idlers.settlers = [] }
    idlers.settlers?.append(continuation)
  }

  /// Calls `check` each time that the timeline is idle, until it returns false. It may post steps.
  package func whenIdle(_ check: @escaping () -> Bool) {
    idlers.checks = (idlers.checks ?? []) + [check]
  }

  /// Returns whether that made work.
  private func performIdleChecks() -> Bool {
    guard var checks: [() -> Bool] = idlers.checks else { return false }
    withCapture { checks.removeAll { (check: () -> Bool) in !check() } }
    idlers.checks = checks.isEmpty ? nil : checks
    return ready.count > 0
  }

  private func releaseSettlers() -> Bool {
    guard let settlers: [UnsafeContinuation<Void, Never>] = idlers.settlers else { return false }
    idlers.settlers = nil
    idlers.looksInARow = 0
    withCapture {
      for settler: UnsafeContinuation<Void, Never> in settlers {
        settler.resume()
      }
    }
    return true
  }

  private func releaseObservers() -> Bool {
    guard let observers: [IdleObserver] = idlers.observers else { return false }
    let hasChanged: Bool = idlers.hasChanged && idlers.looksInARow < Idlers.lookLimit
    idlers.hasChanged = false
    if hasChanged { idlers.looksInARow += 1 }
    var waiting: [IdleObserver] = []
    for observer: IdleObserver in observers {
      if hasChanged || observer.isDue {
        if observer.isDue { idlers.looksInARow = 0 }
        observer.timeout?.isCancelled = true
        withCapture { observer.continuation.resume() }
      } else {
        waiting.append(observer)
      }
    }
    idlers.observers = waiting.isEmpty ? nil : waiting
    return waiting.count < observers.count
  }

  /// Drops cancelled timers, so that they never move the clock. Returns whether that made work.
  private func discardDeadTimers() -> Bool {
    while let timer: Step = timers.first, !timer.isLiveTimer {
      _ = timers.popFirst()
      timer.discard()
    }
    return ready.count > 0
  }

  private func fireNextTimers() {
    moveClock(to: timers.firstDeadline)
    stepCountAtLastTick = stepCount
    // Even a timer that a condition set may change what that condition sees.
    idlers.noteProgress()
    while timers.firstDeadline == now, let timer: Step = timers.popFirst() {
      if !timer.isLiveTimer {
        timer.discard()
      } else if ready.count == 0 && timers.firstDeadline != now && cancellable == nil {
        timer.fireAlone()
      } else {
        timer.fire()
      }
    }
  }
}
