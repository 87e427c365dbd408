import Synchronization

/// Notices, in real time, a run that has stopped moving.
@available(Stillwater 1, *)
final class Watchdog: Sendable {
  private struct Watch {
    let baton: Baton
    var generation: Int = 0
    var reading: Int = 0
    /// Counted in ticks rather than read from a clock, so that a pause in a debugger is free.
    var stalledFor: Duration = .zero
    /// The part of that time that counts against the run.
    var charge: Duration = .zero
    /// It measures the step's thread from the first tick of a stall.
    var gauge: ThreadGauge?
  }

  static let shared: Watchdog = Watchdog()

  /// Waiting for other tests to let go of something takes this many times the usual limit.
  static let patienceWithOthers: Int = 6
  /// A pool whose threads compute gets through its line in the end, and that line may hold every test of a suite.
  /// So does a machine, whose line holds the threads that want a processor.
  private static let patienceWithComputing: Int = 30
  private static let tickInMilliseconds: Int = 50
  private static let tickLength: Duration = .milliseconds(tickInMilliseconds)

  private let watches: Mutex<[Watch]> = Mutex([])
  private let probe: PoolProbe = PoolProbe()
  private let hasStarted: Atomic<Bool> = Atomic(false)

  func watch(_ baton: Baton) {
    watches.withLock { $0.append(Watch(baton: baton)) }
  }

  /// Returns false if its thread cannot be made. That is not left to a static's initializer, where it
  /// would be taken for a singleton's.
  func start() -> Bool {
    guard !hasStarted.exchange(true, ordering: .relaxed) else { return true }
    let isRunning = RealThread.start(named: "stillwater-watch") { [self] in
      var (preempter, gauge) = (Preempter(), ProcessorGauge())
      while true {
        preempter.wait(milliseconds: Self.tickInMilliseconds, suspecting: batonsThatMaySpin)
        CrashReporter.printPending(suspecting: runsWaitingForRealWork)
        tick(with: &preempter, isComputing: gauge.isComputing())
        RunQueue.shared.admitMoreRuns()
      }
    }
    hasStarted.store(isRunning, ordering: .relaxed)
    return isRunning
  }

  /// A search that has spun once is watched closely, so that its other runs lose little time.
  private var batonsThatMaySpin: [Baton] {
    watches.withLock { watches in
      watches.filter { watch in
        guard let run = watch.baton.watchedRun.run else { return false }
        return run.settings.hasSpun.load(ordering: .relaxed)
          || (watch.stalledFor > .zero && run.parking.hasParkedStep.load(ordering: .relaxed))
      }.map(\.baton)
    }
  }

  func forget(_ baton: Baton) {
    watches.withLock { $0.removeAll { $0.baton === baton } }
  }

  private func runsWaitingForRealWork() -> [Run] {
    watches.withLock { $0.compactMap(\.baton.watchedRun.run) }
      .filter { Heartbeat.phase(of: $0.heartbeat.reading) == .outsideWork }
  }

  private func tick(with preempter: inout Preempter, isComputing: Bool) {
    var stalled: [(Watch, Run)] = []
    let patienceWithPool =
      probe.isPoolBusy ? (isComputing ? Self.patienceWithComputing : Self.patienceWithOthers) : 1
    watches.withLock { watches in
      for index in watches.indices {
        let watched = watches[index].baton.watchedRun
        guard let run = watched.run else { continue }
        let reading = run.heartbeat.reading
        if watches[index].generation == watched.generation
          && Heartbeat.isSameBeat(watches[index].reading, reading)
        {
          watches[index].reading = reading
          watches[index].gauge =
            watches[index].gauge ?? ThreadGauge(watches[index].baton.carrierThread)
          watches[index].stalledFor += Self.tickLength
          watches[index].charge += Self.charge(at: reading, patienceWithPool: patienceWithPool)
          stalled.append((watches[index], run))
        } else {
          let baton = watches[index].baton
          watches[index] = Watch(baton: baton, generation: watched.generation, reading: reading)
        }
      }
    }
    for (watch, run) in stalled {
      handleStall(of: run, watch: watch, with: &preempter)
    }
  }

  /// How much of one tick counts against a run that has not moved.
  private static func charge(at reading: Int, patienceWithPool: Int) -> Duration {
    switch Heartbeat.phase(of: reading) {
    case .realCounterpart: tickLength / (patienceWithPool * patienceWithOthers)
    case .outsideWork: tickLength / patienceWithPool
    case .userCode, .engine: tickLength
    }
  }

  /// Real work cannot go on while other tests keep every thread of the shared pool busy. Nor can the
  /// work that is ahead of a step on a real actor or queue.
  private static func needsPool(in phase: Heartbeat.Phase) -> Bool {
    phase == .outsideWork || phase == .realCounterpart
  }

  private func handleStall(of run: Run, watch: Watch, with preempter: inout Preempter) {
    let phase = Heartbeat.phase(of: watch.reading)
    guard phase != .engine else { return }
    if Self.needsPool(in: phase) { probe.send() }
    let hasHeldTooLong = watch.stalledFor >= RunQueue.holdLimit
    // Whoever the run waits for may be waiting for the main queue, or for its own turn.
    if phase == .realCounterpart || hasHeldTooLong { watch.baton.mainQueueLease.releaseIfIdle() }
    let isInTheWay = phase == .realCounterpart && RunQueue.shared.hasWaitingHolder
    if (hasHeldTooLong || isInTheWay) && !run.process.keepsOtherRunsWaiting {
      RunQueue.shared.revoke(watch.baton)
    }

    let isEnding = run.journal.isSealed || run.isCancelled
    let limit = run.settings.watchdogLimit
    guard Self.isOverdue(watch, limit: isEnding ? min(limit, WindDown.patience) : limit),
      run.heartbeat.seize(at: watch.reading)
    else { return }
    RunQueue.shared.revoke(watch.baton)
    watch.baton.retire()
    run.ending.conclude(stuckWith: .stuck(run, in: phase))
    if phase == .userCode { preempter.addStraggler(watch.baton.carrierThread) }
  }

  private static func isOverdue(_ watch: Watch, limit: Duration) -> Bool {
    guard watch.charge >= limit else { return false }
    let mayBeStarved =
      Heartbeat.phase(of: watch.reading) == .userCode
      && watch.charge / patienceWithComputing < limit
    return !mayBeStarved || watch.gauge?.isStillOwed(limit) != true
  }
}
