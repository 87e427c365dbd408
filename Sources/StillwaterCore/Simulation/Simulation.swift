import StillwaterDispatch
import StillwaterRuntime

/// A test's handle on the timeline that its body runs on.
///
/// `simulate` and `explore` pass one to each run of the body. It is of no use after that run.
@available(Stillwater 1, *)
public final class Simulation: Sendable {
  package let timeline: Timeline

  package init(on timeline: Timeline) {
    self.timeline = timeline
  }

  /// The virtual time since the run began.
  public var elapsed: Duration {
    if timeline.isNone { _ = timeline.allows("sim.elapsed", at: timeline.settings.location) }
    return .nanoseconds(timeline.elapsed)
  }

  /// A clock that reads and sleeps on this timeline, for code that takes its clock as a parameter.
  public var clock: Clock {
    Clock(timeline: timeline)
  }

  /// Returns when nothing else can run at this instant. The clock does not move.
  public func settle(
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.settle()", at: location) else { return }
    await timeline.settle(at: timeline.elapsed)
  }

  /// Runs everything that is due up to and including `duration` from now, and then settles.
  ///
  /// Virtual time ends about 110 years in, and a longer advance stops there.
  public func advance(
    by duration: Duration, isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard mayAdvance(by: duration, at: location) else { return }
    await timeline.settle(at: timeline.deadline(after: duration))
  }

  /// Blocks until nothing else can run at this instant. The main actor is free meanwhile.
  @available(*, noasync)
  @_disfavoredOverload
  public func settle(fileID: String = #fileID, filePath: String = #filePath, line: Int = #line) {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.settle()", at: location), timeline.allowsBlocking(at: location)
    else { return }
    timeline.block { timeline.whenSettled(at: timeline.elapsed, $0) }
  }

  /// Blocks while everything runs that is due up to and including `duration` from now. The main
  /// actor is free meanwhile.
  @available(*, noasync)
  @_disfavoredOverload
  public func advance(
    by duration: Duration, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard mayAdvance(by: duration, at: location), timeline.allowsBlocking(at: location) else {
      return
    }
    timeline.block { timeline.whenSettled(at: timeline.deadline(after: duration), $0) }
  }

  /// Starts a task that is cancelled when the body returns, and is no leak.
  @discardableResult
  public func background<Success: Sendable>(
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    @_inheritActorContext @_implicitSelfCapture _ operation:
      sending @escaping @isolated(any) () async -> Success
  ) -> Task<Success, Never> {
    keep(Task(operation: operation), at: SourceLine(fileID: fileID, filePath: filePath, line: line))
  }

  /// Starts a task that may throw, is cancelled when the body returns, and is no leak.
  @discardableResult
  public func background<Success: Sendable>(
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    @_inheritActorContext @_implicitSelfCapture _ operation:
      sending @escaping @isolated(any) () async throws -> Success
  ) -> Task<Success, any Error> {
    keep(Task(operation: operation), at: SourceLine(fileID: fileID, filePath: filePath, line: line))
  }

  /// Makes a serial queue on this timeline. Reports name it by `label`.
  public func queue(
    _ label: String, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) -> any DelayedDispatching {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    _ = timeline.allows("sim.queue(_:)", at: location, fromAnyThread: true)
    return SimulatedQueue(label: label, on: timeline, at: location)
  }

  /// Returns one of `values`. The search tries each, and `simulate` takes the first.
  ///
  /// With no values there is nothing to return, so the run fails and the calling step ends here.
  public func choose<Value>(
    from values: [Value],
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) -> Value {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let isAllowed = timeline.allows("sim.choose(from:)", at: location)
    if values.isEmpty {
      let message = "There is nothing to choose from: pass at least one value."
      timeline.halt(with: Finding(.misuse, message, at: location))
    }
    guard isAllowed else { return values[0] }
    return values[timeline.choose(count: values.count, at: location) { "\(values[$0])" }]
  }

  /// Lets the search cancel `task` at any point at which it may switch from now on, or never.
  ///
  /// `simulate` never cancels it.
  public func cancelAnywhere<Success, Failure>(
    _ task: Task<Success, Failure>,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.cancelAnywhere(_:)", at: location) else { return }
    if !timeline.allowCancelling(task) {
      let message = "That task is not part of this run. Start it inside the body."
      timeline.fail(Finding(.misuse, message, at: location))
    }
  }

  /// Says that a condition is to be true in some run, so that a test which never gets to its case does not pass.
  ///
  /// The search fails if no run made it true. `simulate` and a replay ignore it.
  public func sometimes(
    _ name: String, _ condition: Bool,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.sometimes(_:_:)", at: location) else { return }
    timeline.noteGoal(name, isTrue: condition, at: location)
  }

  /// Checks a condition after every step from here on, and fails the run as soon as it is false.
  ///
  /// `holds` must not block. It is not called while a step is stopped inside a lock, a queue or an actor.
  public func invariant(
    _ name: String, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    @_implicitSelfCapture _ holds: @escaping () -> Bool
  ) {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.invariant(_:_:)", at: location) else { return }
    timeline.addInvariant(named: name, at: location, holds)
  }

  /// Adds a row to the trace of a failure.
  public func note(
    _ text: String, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.note(_:)", at: location, fromAnyThread: true) else { return }
    timeline.note(text, at: location)
  }

  /// Runs real work, such as reading a file, on real threads. Virtual time stands still meanwhile.
  public func outside<Value: Sendable>(
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    _ work: @escaping @Sendable () async throws -> Value
  ) async throws -> Value {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.outside", at: location, fromAnyThread: true), timeline.isCurrent
    else {
      return try await work()
    }
    return try await RealWork(on: timeline, work).value()
  }

  /// The same for synchronous work. Without this form, Swift takes a closure with a capture list for the blocking one.
  @_disfavoredOverload
  public func outside<Value: Sendable>(
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    _ work: @escaping @Sendable () throws -> Value
  ) async throws -> Value {
    try await outside(fileID: fileID, filePath: filePath, line: line) { () async throws in
      try work()
    }
  }

  /// Blocks while real work runs on a real thread. Virtual time stands still, and the main actor is
  /// free meanwhile.
  @available(*, noasync)
  @_disfavoredOverload
  public func outside<Value: Sendable>(
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    _ work: @escaping @Sendable () throws -> Value
  ) throws -> Value {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.outside", at: location, fromAnyThread: true), timeline.isCurrent,
      timeline.allowsBlocking(at: location)
    else { return try work() }
    return try RealWork(on: timeline, preferring: OwnThreadExecutor.shared, work)
      .waitForValue(on: timeline)
  }

  private func mayAdvance(by duration: Duration, at location: SourceLine) -> Bool {
    guard timeline.allows("sim.advance(by:)", at: location) else { return false }
    if duration >= .zero { return true }
    let message = "Time cannot go back: pass zero or more to advance, not \(duration)."
    timeline.fail(Finding(.misuse, message, at: location))
    return false
  }

  private func keep<Success, Failure>(
    _ task: Task<Success, Failure>, at location: SourceLine
  ) -> Task<Success, Failure> {
    if timeline.allows("sim.background", at: location) {
      timeline.keepInBackground(task)
    } else {
      task.cancel()
    }
    return task
  }
}
