import CInterpose

/// The edge of a run. A search repeats its body a thousand times, so a call that would act on the real
/// world is refused before it is made.
@available(Stillwater 1, *)
struct Boundary {
  private let run: Run

  init(of run: Run) {
    self.run = run
  }

  /// Fails the run. If this returns, the caller must fail the call.
  func refuse(_ escape: Escape) {
    report(escape)
    // The step goes on only after the verdict, so what it makes of the error is no second failure.
    guard stillwater_is_in_section() else { return run.parking.yieldToStoppedRun() }
    // A static that finished its initializer with this error would keep it for every later test.
    run.heartbeat.enter(.engine)
    run.parking.abandonCaller()
  }

  /// Fails the run, unless that has stopped already, as when a loop tries the same call again.
  func report(_ escape: Escape) {
    run.heartbeat.holdingOffWatchdog {
      if !run.scheduler.isStopped { run.stop(with: .escaped(escape, place: .here)) }
    }
  }
}
