import StillwaterKernel

/// A crash that the search may bring about, wherever it could cancel a task.
@available(Stillwater 1, *)
final class CrashChance: CancellableWork {
  /// It never runs. It only gives the crash a name in a token.
  let agent: Agent
  private unowned let host: Host
  private let crash: Host.Crash
  private unowned(unsafe) let run: Run

  init(of host: Host, _ crash: Host.Crash, in run: Run) {
    (self.host, self.crash, self.run) = (host, crash, run)
    agent = run.scheduler.spawnUnassigned()
  }

  var isFinished: Bool { host.chance !== self || run.ending.hasBodyReturned }

  func isAimed(at agent: Agent) -> Bool { agent.boot != nil && agent.boot === host.boot }

  func perform() {}

  func makeCancellation() -> any Work {
    let step = ClosureWork(name: nil) { [self] in
      withoutCapture { HostCrash(of: host, in: run).perform(crash, at: .unknown) }
    }
    step.isPlumbing = true
    return step
  }
}
