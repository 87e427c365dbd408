import CInterpose
import StillwaterDispatch
import StillwaterKernel

// The wording of what the engine finds, other than stalls and escapes.
@available(Stillwater 1, *)
extension Finding {
  /// Only an unsafe continuation gets this far. A checked one traps first.
  /// `task` is `nil` if it has ended since.
  static func resumedTwice(_ task: SimulatedTask?, by agent: Agent?) -> Finding {
    let parties =
      task.map { [Party($0, "was resumed already"), Party(agent, "resumed it again", .here)] }
      ?? [Party(agent, "resumed it after its task had ended", .here)]
    return Finding(
      .assertion, "A continuation was resumed twice. For real, this corrupts memory.",
      parties: parties,
      advice: ["Whoever resumes a continuation must take it out of shared state first."])
  }

  static func dataRace(on variable: String?, _ sides: [Party]) -> Finding {
    Finding(
      .dataRace, "Data race on \(variable ?? "a variable"): nothing orders these two uses of it.",
      parties: sides,
      advice: ["Guard every use with the same lock or queue, or move the variable into an actor."])
  }

  static func unlockedOnAnotherThread(_ parties: [Party]) -> Finding {
    let advice = """
      A task may change threads at each `await`, and a queue between two blocks. Give the lock up before that, or \
      use an actor or a semaphore.
      """
    return Finding(
      .assertion,
      "A lock is given up by another thread than the one that took it. For real, this is undefined or traps.",
      parties: parties, advice: [advice])
  }

  static func brokenInvariant(_ violation: String) -> Finding {
    let advice =
      "This is a bug in Stillwater, and not in your code. Please report it with this test."
    return Finding(.escaped, "Stillwater lost control of the run: \(violation).", advice: [advice])
  }

  package static func noThread(for purpose: String, place: Place = .unknown) -> Finding {
    Finding(
      .blocked, "Blocked: the system refused to make a thread for \(purpose).",
      parties: place.addresses.isEmpty ? [] : [Party(name: "at", state: "", place: place)],
      advice: [
        """
        Raise the limits on processes and memory, such as `ulimit -u`, `ulimit -v` and a container's \
        `--pids-limit`, or start fewer threads and blocking calls at once.
        """
      ])
  }

  /// Made on the watchdog's thread, so it reads only what a step never changes.
  static func stuck(_ run: Run, in phase: Heartbeat.Phase) -> Finding {
    let limit = formatTime(run.settings.watchdogLimit.saturatedNanoseconds)
    let raise: String = "If it is only slow, raise `limits: .init(watchdog:)`."
    let agent = run.scheduler.current
    var parties: [Party] = []
    if let agent, let worker = run.parking.worker {
      parties = [Party(agent, "is stuck", .frames(stillwater_frames_of_thread(worker.threadID)))]
    }
    switch phase {
    case .outsideWork:
      let advice = """
        The timeline is not idle while it runs, so it cannot wait for a timer, nor for what comes \
        after a `settle()` or an `eventually`.
        """
      let message = "Blocked: `sim.outside` did not finish within \(limit) of real time."
      let sharing = run.process.adviceOnBlockedRealWork.map { [$0] } ?? []
      return Finding(.blocked, message, advice: sharing + [advice, raise])
    case .realCounterpart:
      let advice = """
        A step holds the real queue or actor while it runs. Look for a test that blocks it, \
        such as one that waits on the main thread for this simulation.
        """
      let initializer = run.process.awaitedStatic.map {
        "the initializer of \(StaticTable.shared.name(guardedBy: $0) ?? "a static")"
      }
      let held = initializer ?? agent?.lane?.name ?? "an actor"
      let message = "Blocked: a real thread never let go of \(held)."
      return Finding(.blocked, message, parties: parties, advice: [advice])
    case .userCode where run.points.hasSpunBeforeTimer.load(ordering: .relaxed):
      let advice = """
        The clock moves only when nothing can run, so a loop that spins never lets a timer fire. \
        Sleep in the loop, or search with a `drift:` that reaches the timer.
        """
      let message =
        "Blocked: a loop spun for more than \(limit) of real time, with a timer pending."
      return Finding(.blocked, message, parties: parties, advice: [advice, raise])
    case .userCode, .engine:
      let advice = """
        Look for a loop that never suspends, or a wait for a lock, a file or a socket. Wrap real \
        work in `try await sim.outside { … }`.
        """
      let message = "Blocked: one step held its thread for more than \(limit) of real time."
      return Finding(.blocked, message, parties: parties, advice: [advice, raise])
    }
  }
}
