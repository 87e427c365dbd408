import StillwaterKernel

/// What to do about a deadlock or a leak, going by what the unfinished work waits for.
@available(Stillwater 1, *)
struct StallAdvice {
  private let run: Run
  private let locks: LockReport
  private let tasks: [SimulatedTask]

  init(for run: Run, locks: LockReport) {
    (self.run, self.locks) = (run, locks)
    tasks = run.tasks.all.filter { !(run.ending.hasBodyReturned && $0.isBackground) }
  }

  var onDeadlock: [String] {
    if let cause: String = awaitCycle ?? ignoredCancellation { return [cause] }
    let waiters: [Agent] = tasks.map(\.agent) + run.parking.steps.map(\.agent)
    if run.models.contains(where: { $0.stallCause == .explained }) { return [] }
    // The others only wait for these.
    let roots: [Agent] = waiters.filter {
      $0.state != .queued && locks.lock(wantedBy: $0) == nil
        && ($0.work as? SimulatedTask)?.awaitedTask == nil
    }
    guard !roots.isEmpty else { return [] }
    let suspect: String =
      roots.contains(where: \.isParked)
      ? "a `signal()` or `leave()` that some path skips, or that is queued behind the wait"
      : "a continuation that is never resumed, or a stream that is never finished"
    guard run.ending.summary.constraints.isEmpty else {
      return ["In this order a wake-up is lost, or comes before its wait. Look for \(suspect)."]
    }
    let outside: String = """
      If it waits for real work (a file, the network), wrap that work in \
      `try await sim.outside { … }`. Otherwise, look for \(suspect).
      """
    return [outside] + Capture.realWorkAdvice
  }

  var onLeak: [String] {
    guard run.ending.leftovers != .cancel else {
      return [
        "These tasks ignored their cancellation. To leave them behind, pass `leftovers: .abandon`."
      ]
    }
    if let cause: String = awaitCycle ?? ignoredCancellation { return [cause] }
    let cure: String =
      run.scheduler.clock.hasTimers
      ? "Await it, or let time pass with `sim.advance(by:)`."
      : "Nothing is left that could wake it, so finish or cancel it before the body returns."
    return [
      """
      Any assertion in that work has not run. \(cure) If it is meant to go on for ever, pass \
      `leftovers: .cancel`, or start it with `sim.background`.
      """
    ]
  }

  private var awaitCycle: String? {
    var cleared: Set<Int> = []
    for task: SimulatedTask in tasks {
      let path: [SimulatedTask] = Array(
        sequence(first: task, next: \.awaitedTask).prefix { cleared.insert($0.number).inserted })
      guard let next: SimulatedTask = path.last?.awaitedTask,
        let start: Int = path.firstIndex(where: { $0 === next })
      else { continue }
      let names: String = listed(path[start...].compactMap(\.name)).capitalizedFirst
      let verb: String = start == path.count - 1 ? "awaits its own result" : "await each other"
      return "\(names) \(verb). A task must not await a task that needs it to finish."
    }
    return nil
  }

  private var ignoredCancellation: String? {
    let deaf: SimulatedTask? = tasks.first {
      $0.isCancelled && $0.agent.state == .suspended && $0.sleep.deadline == nil
        && $0.awaitedTask == nil
    }
    guard let name: String = deaf?.name else { return nil }
    return """
      \(name.capitalizedFirst) is cancelled and still waits. Cancelling does not end a continuation: \
      resume it from `withTaskCancellationHandler`, and allow for a cancellation that comes first.
      """
  }
}
