import StillwaterKernel

/// Races inside Dispatch and the kernel, which take no step of the user's to win. Each is a choice,
/// and the default is what happens if everyone is on time.
@available(Stillwater 1, *)
package struct SystemRace {
  private let run: RunHandle

  package init(in run: RunHandle) {
    self.run = run
  }

  /// Call it after a timeout. Whether the wait succeeds all the same, because what it was for has
  /// come before the caller could go on.
  package func beatsTimeout(if hasCome: () -> Bool) -> Bool {
    hasCome() && choose(between: "to time out", and: "not to time out, just in time")
  }

  /// Whether the caller gets a permit that has woken a waiter, before that one can go on.
  package func overtakesWaiter() -> Bool {
    choose(between: "to wait its turn", and: "to overtake a waiter that was woken")
  }

  /// The waiter that one signal wakes. It is usually the one that has waited longest, but nothing promises that.
  package func waiterToWake(among waiters: ArraySlice<Agent>) -> Agent? {
    let pick = run.takeLiberty(count: waiters.count)
    let waiter = waiters.dropFirst(pick).first
    if pick > 0 {
      run.note(
        "wakes \(waiter?.name ?? "a waiter"), although another has waited longer", isForced: true)
    }
    return waiter
  }

  /// Calls `fire` for a timer that is due. If others are too, that may wait for a step of its own.
  package func fireTimer(
    _ timer: any Reportable, isAlone: Bool, isLate: Bool = false, forProcess: Bool,
    _ fire: @escaping () -> Void
  ) {
    guard !isAlone, isLate || run.choose(count: 2) == 1 else { return fire() }
    let firing = ClosureWork(name: timer.name, place: timer.place) { withoutCapture(fire) }
    run.post(run.spawn(firing, asGuest: forProcess))
  }

  private func choose(between usual: String, and other: String) -> Bool {
    guard run.caller != nil else { return false }
    let isOther = run.choose(count: 2) == 1
    run.note("chose \(isOther ? other : usual)", isForced: isOther)
    return isOther
  }
}
