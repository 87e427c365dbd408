import Synchronization

/// Reads an async sequence in a task of its own, and keeps its values and how it ended.
///
/// It stops reading when it is released, so an endless sequence leaves no task behind.
@available(Stillwater 1, *)
public final class SequenceRecorder<Element: Sendable>: Sendable {
  private struct Recording {
    var values: [Element] = []
    var times: [Duration] = []
    var endTime: Duration?
    var error: (any Error)?
    /// How many values `next()` has returned.
    var takenCount: Int = 0
    /// The calls of `next()` that wait for more.
    var waiters: [Signal] = []
  }

  /// What the task shares with the recorder, which it must not keep alive.
  private final class Tape: Sendable {
    let recording: Mutex<Recording> = Mutex(Recording())
    private let stopwatch: Stopwatch = Stopwatch()

    func add(_ value: Element) {
      let time: Duration = stopwatch.elapsed
      recording.withLock { (recording: inout Recording) in
        recording.values.append(value)
        recording.times.append(time)
      }
      trace("recorded \(describe(value))")
      wakeWaiters()
    }

    func end(throwing error: (any Error)?) {
      // An end that the recorder brought about says nothing about the sequence.
      guard !Task.isCancelled else { return }
      let time: Duration = stopwatch.elapsed
      recording.withLock { (recording: inout Recording) in
        recording.endTime = time
        recording.error = error
      }
      trace("recorded \(error.map { (error: any Error) in "the error \(error)" } ?? "the end")")
      wakeWaiters()
    }

    private func wakeWaiters() {
      let waiters: [Signal] = recording.withLock { recording in
        defer { recording.waiters = [] }
        return recording.waiters
      }
      for waiter: Signal in waiters { waiter.send() }
    }
  }

  private let tape: Tape
  private let task: Task<Void, Never>
  private let origin: SourceLine
  /// Set until a run has been told that this recorder is not on its timeline.
  private let isReal: Atomic<Bool> = Atomic(Timeline.current == nil)

  /// Starts to record `sequence`. Its iterator is made before this returns.
  public init<Source: AsyncSequence & SendableMetatype>(
    _ sequence: sending Source,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) where Source.Element == Element, Source.AsyncIterator: SendableMetatype {
    let tape: Tape = Tape()
    // Only the task uses it.
    nonisolated(unsafe) var iterator: Source.AsyncIterator = sequence.makeAsyncIterator()
    self.tape = tape
    task = Task {
      do {
        while let value: Element = try await iterator.next(), !Task.isCancelled {
          tape.add(value)
        }
        tape.end(throwing: nil)
      } catch {
        tape.end(throwing: error)
      }
    }
    origin = SourceLine(fileID: fileID, filePath: filePath, line: line)
    Timeline.current?.explainStall { [weak self] in
      guard let self, !isFinished, !task.isCancelled else { return nil }
      return "The SequenceRecorder made at \(origin) is still reading. `stop()` ends it."
    }
  }

  deinit {
    task.cancel()
  }

  /// The values so far, oldest first.
  public var values: [Element] {
    recording.values
  }

  /// When each value came, counted from when the recorder was made.
  public var times: [Duration] {
    recording.times
  }

  /// When the sequence ended or threw, if it has.
  public var endTime: Duration? {
    recording.endTime
  }

  /// Whether the sequence has ended or thrown. Stopping the recorder does not count.
  public var isFinished: Bool {
    endTime != nil
  }

  /// What the sequence threw, if anything.
  public var error: (any Error)? {
    recording.error
  }

  /// Returns the oldest value that no call of this has returned, and waits for it if need be.
  ///
  /// If the sequence has thrown, so does this. If it ends, or no value comes within `timeout`, this
  /// fails the test and throws. By default that is a day of virtual time, or ten real seconds.
  public func next(
    timeout: Duration? = nil, isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async throws -> Element {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let timeout: Duration = timeout ?? .seconds(Timeline.current == nil ? 10 : 86_400)
    guard isValid(timeout: timeout, at: location) else { throw WaitFailure(location: location) }
    let (stopwatch, caller) = (Stopwatch(), Blame.callerSince(.current))
    while true {
      let (signal, isLastLook) = (Signal(), stopwatch.elapsed >= timeout || task.isCancelled)
      let hadEnded: Bool = isFinished
      let value: Element? = tape.recording.withLock { recording in
        guard recording.takenCount < recording.values.count else {
          if recording.endTime == nil { recording.waiters.append(signal) } else { signal.send() }
          return nil
        }
        recording.takenCount += 1
        return .some(recording.values[recording.takenCount - 1])
      }
      if let value { return value }
      if hadEnded, let error { throw error }
      try Task.checkCancellation()
      guard !hadEnded && !isLastLook else {
        let cause: String =
          hadEnded
          ? "the sequence has ended"
          : task.isCancelled
            ? "the recorder has been stopped" : "none came within \(format(timeout))"
        reportFailure(
          .assertion, "Expected another value, but \(cause).", at: location, blaming: caller)
        throw WaitFailure(location: location)
      }
      await signal.wait(timeout: timeout - stopwatch.elapsed)
    }
  }

  /// Cancels the reading. What has been recorded stays.
  public func stop() {
    task.cancel()
  }

  private var recording: Recording {
    let recording: Recording = tape.recording.withLock { (recording: inout Recording) in recording }
    let isLive: Bool = recording.endTime == nil && !task.isCancelled
    if isLive && Timeline.current != nil && isReal.exchange(false, ordering: .relaxed) {
      let message: String = """
        This SequenceRecorder reads on a real thread, so a simulation cannot tell when it has \
        caught up. Make it inside the body.
        """
      reportFailure(.misuse, message, at: origin)
    }
    return recording
  }
}
