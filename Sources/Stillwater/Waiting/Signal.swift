/// Ends one wait: when any thread sends it, when time is up, or when the task is cancelled.
@available(Stillwater 1, *)
struct Signal: Sendable {
  private enum Cause {
    case sent
    case timeUp
    case cancelled
  }

  private let cause: Promise<Cause> = Promise()

  private var wasSent: Bool {
    cause.current == .sent
  }

  func send() {
    cause.resolve(.sent)
  }

  /// Waits in virtual time inside a simulation, and in real time outside one.
  ///
  /// It does not say why it returned: the caller looks at what it was waiting for. In a simulation
  /// the deadline is inclusive, so work that is due at that very instant never races the timeout.
  func wait(timeout: Duration, isolation: isolated (any Actor)? = #isolation) async {
    if cause.current != nil { return }
    let timeline: Timeline? = Timeline.current
    let expire: @Sendable () -> Void = { [cause] in cause.resolve(.timeUp) }
    let timer: ScheduledWork =
      timeline?.schedule(after: timeout, expire) ?? scheduleInRealTime(after: timeout, expire)
    let ending: Cause = await cause.value { [cause] in cause.resolve(.cancelled) }
    timer.cancel()
    if ending == .timeUp, let timeline, timeline.isCurrent {
      await timeline.nextIdle(by: timeline.elapsed)
    }
  }

  /// The same, for a caller that `mayBlock`.
  func waitBlocking(timeout: Duration) {
    guard let timeline: Timeline = Timeline.current else {
      return block(for: timeout) { (_: Bool) in wasSent }
    }
    if cause.current != nil { return }
    let timer: ScheduledWork = timeline.schedule(after: timeout) { [cause] in cause.resolve(.timeUp)
    }
    timeline.block { wake in cause.whenResolved { _ in wake() } }
    timer.cancel()
    if !wasSent { timeline.block { timeline.whenIdle(by: timeline.elapsed, $0) } }
  }
}
