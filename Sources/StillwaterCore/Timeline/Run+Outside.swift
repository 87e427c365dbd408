import Dispatch

/// One call of `sim.outside`.
@available(Stillwater 1, *)
final class OutsideCall: @unchecked Sendable {
  var continuation: UnsafeContinuation<Void, Never>?
  /// Set, on the timeline, when the real work is done.
  var result: (any Sendable)?
  /// Finished when the timeline first waits for the call. Until then the real work is held back,
  /// so that it never races with the steps that were ready before it.
  var start: AsyncStream<Void>.Continuation?
}

// Where the timeline meets real threads.
@available(Stillwater 1, *)
extension Run {
  /// The run that a real task works for, through `outside`.
  @TaskLocal static var served: Run?

  /// Runs `work` for real, and suspends the simulated caller until the timeline takes it back.
  func runOutside<Value: Sendable>(
    isolation: isolated (any Actor)? = #isolation,
    _ work: @escaping @Sendable () async throws -> Value
  ) async throws -> Value {
    let call: OutsideCall = OutsideCall()
    outsideCalls = (outsideCalls ?? []) + [call]
    var started: Task<Value, any Error>?
    withoutCapture { started = startRealTask(for: call, work) }
    let task: Task<Value, any Error>? = started
    await withTaskCancellationHandler {
      await withUnsafeContinuation { (continuation: UnsafeContinuation<Void, Never>) in
        call.continuation = continuation
      }
    } onCancel: {
      withoutCapture { task?.cancel() }
    }
    // Awaiting the task itself would be a wait for a real thread.
    return try (call.result as? Result<Value, any Error> ?? .failure(CancellationError())).get()
  }

  private func startRealTask<Value: Sendable>(
    for call: OutsideCall, _ work: @escaping @Sendable () async throws -> Value
  ) -> Task<Value, any Error> {
    let (held, start): (AsyncStream<Void>, AsyncStream<Void>.Continuation) =
      AsyncStream.makeStream()
    call.start = start
    return Task {
      for await _ in held {}
      let result: Result<Value, any Error>
      do {
        result = .success(try await Run.$served.withValue(self, operation: work))
      } catch {
        result = .failure(error)
      }
      inbox.post(Arrival(cause: .expected, task: nil) { call.result = result })
      return try result.get()
    }
  }

  /// Says that real threads are working for the run, until the returned function is called, once,
  /// on any thread. Meanwhile the clock stands still, and they may wake simulated work.
  package func beginRealWork() -> @Sendable () -> Void {
    let call: OutsideCall = OutsideCall()
    onTimeline { [self] in outsideCalls = (outsideCalls ?? []) + [call] }
    return { [inbox] in inbox.post(Arrival(cause: .expected, task: nil) { call.result = () }) }
  }

  /// Does `body` now if the caller is on the timeline, and else hands it over.
  package func onTimeline(_ body: @escaping () -> Void) {
    if isCurrent {
      body()
    } else {
      inbox.post(Arrival(cause: .realThread, task: nil) { [self] in withCapture(body) })
    }
  }

  /// Returns whether anything arrived.
  func deliverArrivals() -> Bool {
    guard !inbox.isEmpty else { return false }
    deliver(inbox.take())
    return true
  }

  func deliver(_ arrivals: [Arrival]) {
    for arrival: Arrival in arrivals {
      if arrival.cause == .realThread && outsideCalls == nil {
        let escape: Escape = arrival.task?.name.map(Escape.wake) ?? .call
        return stop(with: .escaped(escape, place: arrival.task?.place ?? .unknown))
      }
      arrival.deliver()
    }
  }

  /// Waits, with the clock stopped, for real work. Returns false if there is none.
  func awaitOutsideWork(until limit: DispatchTime = .distantFuture) -> Bool {
    guard let calls: [OutsideCall] = outsideCalls, let shift else { return false }
    for call: OutsideCall in calls {
      call.start.take()?.finish()
    }
    shift.stepAside {
      heartbeat.enter(.outsideWork)
      waitForCompletion(of: calls, until: limit)
      heartbeat.enter(.scheduler)
    }
    let running: [OutsideCall] = calls.filter { (call: OutsideCall) in call.result == nil }
    outsideCalls = running.isEmpty ? nil : running
    withCapture {
      for call: OutsideCall in calls where call.result != nil {
        call.continuation?.resume()
      }
    }
    catchUpWithRealWorld()
    return true
  }

  /// A loop that polls for real work is never idle. The wait is short, because the real work may
  /// just as well be waiting for the loop.
  func glanceAtOutsideWork() {
    if outsideCalls != nil { _ = awaitOutsideWork(until: .now() + .milliseconds(10)) }
  }

  /// Calls that overlap return in the order they began, unless one of them takes much longer.
  private func waitForCompletion(of calls: [OutsideCall], until limit: DispatchTime) {
    let readyCount: Int = ready.count
    var patience: DispatchTime = limit
    while ready.count == readyCount && DispatchTime.now() < patience && !heartbeat.isSeized {
      let doneCount: Int = calls.count { (call: OutsideCall) in call.result != nil }
      if doneCount == calls.count { return }
      if doneCount > 0 { patience = min(patience, .now() + .milliseconds(200)) }
      if inbox.isEmpty { inbox.wait(atMost: .milliseconds(10)) }
      if heartbeat.isSeized { return }
      _ = deliverArrivals()
      #if INTERPOSED
        _ = dispatchModel?.noticeRealSignals()
      #endif
    }
  }
}
