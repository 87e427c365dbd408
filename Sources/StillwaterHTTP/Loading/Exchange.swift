import Foundation
import Synchronization

/// The life of one session task: its requests, their replies, its timers and its end.
///
/// Its state belongs to the task's queue, where the session also cancels and suspends the task. So
/// a reply cannot cross a cancellation. None of the user's code runs there, since on Linux that
/// queue is serial for the whole process.
@available(Stillwater 1, *)
final class Exchange: @unchecked Sendable {
  private enum Phase {
    case unstarted, running, suspended, finished
  }

  let server: StubServer
  let port: TaskPort
  let configuration: URLSessionConfiguration
  /// The run whose time the exchange takes. With none, it takes real time.
  let timeline: Timeline?

  var request: URLRequest
  var body: Data = Data()
  var redirectCount: Int = 0
  var authentication: Authentication = Authentication()
  /// Stops the timer or the closure that the next part of the reply waits for.
  var awaited: ScheduledWork?
  /// Stops the task that iterates a streamed body.
  var feed: ScheduledWork?
  /// That of the request that was sent last.
  var row: RequestRow?

  private var phase: Phase = .unstarted
  /// What came due while the task was suspended.
  private var backlog: [() -> Void] = []
  private var idleTimeout: ScheduledWork?
  private var resourceTimeout: ScheduledWork?

  init(
    server: StubServer, port: TaskPort, configuration: URLSessionConfiguration, timeline: Timeline?
  ) {
    self.server = server
    self.port = port
    self.configuration = configuration
    self.timeline = timeline
    request = port.originalRequest
  }

  var cookies: CookieJar { CookieJar(configuration: configuration) }

  /// The request in a few words, for traces and reports.
  var label: String {
    "\(request.httpMethod ?? "GET") \(request.url?.path ?? "")"
  }

  /// Whether the task has left the state that the exchange last acted on.
  var isBehindTask: Bool {
    switch (phase, port.task.state) {
    case (.finished, _), (.running, .running), (.suspended, .suspended), (.unstarted, .suspended):
      return false
    default:
      return true
    }
  }

  var isFinished: Bool { phase == .finished }

  /// Acts on a resume, a suspend or a cancel. Call it on the task's queue.
  func catchUpWithTask() {
    guard isBehindTask else { return }
    switch (phase, port.task.state) {
    case (.unstarted, .running):
      phase = .running
      startResourceTimeout()
      start()
    case (.suspended, .running):
      phase = .running
      restartIdleTimeout()
      while phase == .running && !backlog.isEmpty {
        backlog.removeFirst()()
      }
    case (_, .suspended):
      phase = .suspended
      idleTimeout?.cancel()
    default:
      fail(.cancelled, "cancelled")
    }
  }

  /// Runs `work` off the task's queue: as a step of the run, or else on the server's queue.
  @discardableResult
  func schedule(
    after delay: Duration = .zero, name: String? = nil, _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    guard let timeline else { return server.queue.dispatch(after: delay, work) }
    return timeline.schedule(after: delay, name: name, at: server.location, work)
  }

  /// Runs `work` on the task's queue once the task is running, and never if it has ended.
  /// Call it from what `schedule` runs.
  func proceed(_ work: @escaping @Sendable () -> Void) {
    enterTaskQueue { [self] in
      catchUpWithTask()
      if phase == .running { work() } else if phase == .suspended { backlog.append(work) }
    }
  }

  /// Goes on with `work` after `delay`, unless the task ends first. It is safe on any thread.
  @discardableResult
  func proceed(
    after delay: Duration, name: String? = nil, _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    schedule(after: delay, name: name) { [self] in proceed(work) }
  }

  /// Puts a question to a delegate, on its queue, and goes on with its first answer.
  func ask<Answer>(
    _ question: @escaping @Sendable (@escaping @Sendable (Answer) -> Void) -> Void,
    then work: @escaping @Sendable (Answer) -> Void
  ) {
    let isAnswered: Atomic<Bool> = Atomic(false)
    port.callbackQueue.addOperation { [self] in
      question { [self] (answer: Answer) in
        guard !isAnswered.exchange(true, ordering: .relaxed) else { return }
        // The delegate hands its answer over, and does not use it again.
        nonisolated(unsafe) let answer: Answer = answer
        proceed(after: .zero) { work(answer) }
      }
    }
  }

  /// Starts the wait for the next bytes afresh: a request times out only when it is idle.
  func restartIdleTimeout() {
    idleTimeout?.cancel()
    let interval: TimeInterval =
      port.hasOwnTimeout(request)
      ? request.timeoutInterval : configuration.timeoutIntervalForRequest
    idleTimeout = timeOut(after: interval)
  }

  func finish(with body: Data) {
    end()
    port.finish(with: body, in: timeline)
  }

  func fail(_ code: URLError.Code, _ description: String) {
    fail(URLError(code, description, request.url))
  }

  func fail(_ error: URLError) {
    let known: [URLError.Code: String] = [.cancelled: "was cancelled", .timedOut: "timed out"]
    row?.conclude(known[error.code] ?? "failed with URLError \(error.code.rawValue)")
    end()
    port.fail(with: error)
  }

  /// Ends it with no word to the app, since its run has.
  func drop() {
    end()
    port.drop()
  }

  private func startResourceTimeout() {
    // The default of a week is left out, so that a reply may be delayed for longer.
    let week: TimeInterval = 604_800
    guard configuration.timeoutIntervalForResource != week else { return }
    resourceTimeout = timeOut(after: configuration.timeoutIntervalForResource)
  }

  private func timeOut(after interval: TimeInterval) -> ScheduledWork? {
    guard interval > 0, interval < Double(Timeline.endOfTime) / 1e9 else { return nil }
    let delay: Duration = .microseconds(Int64((interval * 1e6).rounded()))
    return proceed(after: delay, name: "the timeout of \(label)") { [self] in
      fail(.timedOut, "The request timed out.")
    }
  }

  private func end() {
    phase = .finished
    backlog = []
    for work: ScheduledWork? in [awaited, feed, idleTimeout, resourceTimeout] {
      work?.cancel()
    }
    (awaited, feed, idleTimeout, resourceTimeout) = (nil, nil, nil, nil)
  }
}
