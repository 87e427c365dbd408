import StillwaterKernel

/// Races inside Dispatch and the kernel, which take no step of the user's to win. Each is a choice,
/// and the default is what happens if everyone is on time.
@available(Stillwater 1, *)
struct SystemRace {
  private let run: Run

  init(in run: Run) {
    self.run = run
  }

  private var isSearched: Bool { run.scheduler.rules.asksAboutSystemRaces }

  /// Call it after a timeout. Whether the wait succeeds all the same, because what it was for has
  /// come before the caller could go on.
  func beatsTimeout(if hasCome: () -> Bool) -> Bool {
    isSearched && hasCome() && choose(between: "to time out", and: "not to time out, just in time")
  }

  /// Whether the caller gets a permit that has woken a waiter, before that one can go on.
  func overtakesWaiter() -> Bool {
    isSearched && choose(between: "to wait its turn", and: "to overtake a waiter that was woken")
  }

  /// Calls `fire` for a timer that is due. If others are too, that may wait for a step of its own.
  func fireTimer(
    _ timer: any Reportable, isAlone: Bool, isLate: Bool = false, forProcess: Bool,
    _ fire: @escaping () -> Void
  ) {
    guard isSearched, !isAlone, isLate || run.scheduler.choose(count: 2) == 1 else { return fire() }
    let firing: ClosureWork = ClosureWork(name: timer.name, place: timer.place) {
      withoutCapture(fire)
    }
    run.scheduler.post(run.scheduler.spawn(firing, forProcess: forProcess))
  }

  private func choose(between usual: String, and other: String) -> Bool {
    run.scheduler.current != nil && run.timeline.choose(count: 2) { [usual, other][$0] } == 1
  }
}
