import Dispatch
import StillwaterKernel

/// Where the timeline meets real threads: waits for the real work that a run has asked for, and takes
/// what other threads have put in its inbox.
@available(Stillwater 1, *)
final class OutsideWork {
  /// Calls that overlap return in the order that they began, unless one takes this much longer.
  private static let patienceWithLaterCalls: DispatchTimeInterval = .milliseconds(200)
  private static let glanceLength: DispatchTimeInterval = .milliseconds(10)

  private unowned(unsafe) let run: Run
  private var calls: [OutsideCall] = []

  init(run: Run) {
    self.run = run
  }

  var isEmpty: Bool { calls.isEmpty }
  var hasResult: Bool { calls.contains { $0.result != nil } }
  var hasWaitingTask: Bool { calls.contains { $0.resumeCaller != nil } }

  func add(_ call: OutsideCall) {
    call.ticket = run.scheduler.lastTicket
    run.settings.hasRealEffects = true
    calls.append(call)
  }

  /// Returns whether anything arrived.
  func deliverArrivals() -> Bool {
    guard !run.inbox.isEmpty else { return false }
    deliver(run.inbox.take())
    return true
  }

  func deliver(_ arrivals: [Arrival]) {
    for arrival in arrivals {
      if arrival.cause == .realThread && calls.isEmpty && run.ending.windDown == nil {
        let escape: Escape = arrival.task?.name.map(Escape.wake) ?? .call
        return run.stop(with: .escaped(escape, place: arrival.task?.place ?? .unknown))
      }
      arrival.deliver()
    }
  }

  /// Wakes whoever waits for what a real thread has done unseen. Returns whether there was any.
  func noticeRealThreads() -> Bool {
    run.models.count { $0.noticeRealThreads() } > 0
  }

  /// Waits, with the clock stopped, for real work. Returns false if there is none.
  func wait(until limit: DispatchTime = .distantFuture) -> Bool {
    wait(for: calls, until: limit)
  }

  /// A loop that polls for real work is never idle, so a busy timeline waits too, now and then. The
  /// wait is short, because the real work may just as well be waiting for the loop.
  func glance() {
    _ = wait(for: calls.filter(isDue), until: .now() + Self.glanceLength)
  }

  /// Whether the work that came before a call is out of its way. What is queued behind a parked step
  /// counts only while it is getting on, since that step may be the loop that polls for the call.
  private func isDue(_ call: OutsideCall) -> Bool {
    guard call.start != nil else { return true }
    let isOlder: (Agent) -> Bool = { $0.ticket <= call.ticket }
    if run.scheduler.readyAgents.contains(where: isOlder) { return false }
    let heldLanes = run.parking.steps.flatMap(\.agent.heldLanes).flatMap(\.chain)
    let queuedCount = heldLanes.flatMap(\.waiting).count(where: isOlder)
    defer { call.olderQueuedCount = queuedCount }
    return queuedCount == 0 || queuedCount == call.olderQueuedCount
  }

  private func wait(for awaited: [OutsideCall], until limit: DispatchTime) -> Bool {
    guard !awaited.isEmpty, let baton = run.baton else { return false }
    run.process.releaseEarlyTasks()
    if awaited.contains(where: { $0.start != nil }) {
      if run.purpose != .simulation { run.settings.realDisk.noteRealWork() }
      for model in run.models { model.realWorkWillStart() }
    }
    for call in awaited {
      call.start.take()?()
    }
    waitForResults(of: awaited, until: limit, with: baton)
    for model in run.models { model.realWorkDidProgress() }
    let finished = calls.filter { $0.result != nil }
    calls.removeAll { $0.result != nil }
    run.asUserCode {
      for call in finished { call.resumeCaller.take()?() }
    }
    run.capture.catchUp()
    return true
  }

  /// Returns early if a real thread makes a step ready.
  private func waitForResults(
    of awaited: [OutsideCall], until limit: DispatchTime, with baton: Baton
  ) {
    let readyCount = run.scheduler.readyCount
    var patience = limit
    run.heartbeat.enter(.outsideWork)
    baton.stepAside {
      if run.scheduler.readyCount == readyCount && waitALittle(for: awaited, until: &patience) {
        return false
      }
      // The wait for our turn is not the real work's.
      run.heartbeat.enter(.engine)
      return true
    }
  }

  /// Returns whether there may be more to wait for.
  private func waitALittle(for awaited: [OutsideCall], until patience: inout DispatchTime) -> Bool {
    let doneCount = awaited.count { $0.result != nil }
    guard doneCount < awaited.count, DispatchTime.now() < patience else { return false }
    if doneCount > 0 { patience = min(patience, .now() + Self.patienceWithLaterCalls) }
    if run.inbox.isEmpty { run.inbox.wait(atMost: Self.glanceLength) }
    if run.heartbeat.isSeized || run.isCancelled { return false }
    // These change the run, which the watchdog would do too if it gave up on the real work just now.
    run.heartbeat.holdingOffWatchdog {
      _ = deliverArrivals()
      _ = noticeRealThreads()
    }
    return true
  }
}
