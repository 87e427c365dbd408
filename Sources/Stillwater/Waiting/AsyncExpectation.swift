import Synchronization

/// Something that should happen, which a test can wait for. Any thread may fulfil it.
///
/// Fulfilling it more often than its count fails the test that made it. So does making one in a
/// simulation and never waiting for it.
@available(Stillwater 1, *)
public final class AsyncExpectation: Sendable {
  /// The fulfilment that reached the count.
  struct Completion {
    let ticket: Int
    let location: SourceLine
  }

  private struct State {
    var fulfilmentCount: Int = 0
    var completion: Completion?
    var wasWaitedFor: Bool = false
    /// What to tell of the completion, by ticket.
    var listeners: [Int: @Sendable () -> Void] = [:]
    var stopObserving: (@Sendable () -> Void)?
  }

  let name: String
  let count: Int
  let isInverted: Bool
  let origin: SourceLine
  let owner: TestOwner = TestOwner()
  private let state: Mutex<State> = Mutex(State())

  /// Makes an expectation that is met once it has been fulfilled `count` times.
  ///
  /// An `inverted` one must not get that far: a wait for it takes its whole timeout, and fails if it
  /// does. The `description` stands for it in failures and traces.
  public init(
    _ description: String, count: Int = 1, inverted: Bool = false,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    name = "\"\(description)\""
    self.count = count
    isInverted = inverted
    origin = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard count > 0 else {
      let message: String = """
        The count of \(name) must be at least 1, not \(count). For something that must not \
        happen, pass `inverted: true`.
        """
      reportFailure(.misuse, message, at: origin)
      return
    }
    if let timeline: Timeline = owner.timeline {
      timeline.perform { [self] in timeline.atEnd { self.checkWasWaitedFor(in: timeline) } }
    }
  }

  deinit {
    state.withLock { (state: inout State) in state.stopObserving }?()
  }

  /// Says that the expected thing has happened once more.
  public func fulfill(fileID: String = #fileID, filePath: String = #filePath, line: Int = #line) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    owner.noteUse()
    let total: Int = addFulfilment(at: location)
    guard total > count, !isInverted, let completion else { return }
    let message: String = """
      \(name) was fulfilled \(total) times, but expects \(count): it was met at \
      \(completion.location), and fulfilled again at \(location). If that is right, raise its \
      `count:` at \(origin).
      """
    reportFailure(.assertion, message, at: location, blaming: .owner(owner))
  }

  var completion: Completion? {
    state.withLock { (state: inout State) in state.completion }
  }

  var fulfilmentCount: Int {
    state.withLock { (state: inout State) in state.fulfilmentCount }
  }

  /// Returns how many fulfilments there have been, with this one.
  @discardableResult
  func addFulfilment(at location: SourceLine) -> Int {
    var listeners: [Int: @Sendable () -> Void] = [:]
    let total: Int = state.withLock { (state: inout State) in
      state.fulfilmentCount += 1
      if state.fulfilmentCount == count {
        state.completion = Completion(ticket: takeTicket(), location: location)
        swap(&listeners, &state.listeners)
      }
      return state.fulfilmentCount
    }
    trace("fulfilled \(name)" + (count == 1 && total == 1 ? "" : " (\(total) of \(count))"))
    // In the order that they began to wait, or a run would not repeat.
    for ticket: Int in listeners.keys.sorted() {
      listeners[ticket]?()
    }
    return total
  }

  /// Begins a wait. Calls `listener` when the count is reached, which may be at once.
  func addListener(_ ticket: Int, _ listener: @escaping @Sendable () -> Void) {
    owner.noteUse()
    let isComplete: Bool = state.withLock { (state: inout State) in
      state.wasWaitedFor = true
      if state.completion == nil { state.listeners[ticket] = listener }
      return state.completion != nil
    }
    if isComplete { listener() }
  }

  func removeListener(_ ticket: Int) {
    _ = state.withLock { (state: inout State) in state.listeners.removeValue(forKey: ticket) }
  }

  /// Keeps `stop` to call when the expectation is released.
  func onRelease(_ stop: @escaping @Sendable () -> Void) {
    state.withLock { (state: inout State) in state.stopObserving = stop }
  }

  private func checkWasWaitedFor(in timeline: Timeline) {
    // A body that has failed may have stopped short of the wait.
    guard !timeline.hasFailed, !state.withLock({ (state: inout State) in state.wasWaitedFor })
    else {
      return
    }
    let message: String = """
      \(name) was never waited for, so it checked nothing. Add `await` and its `wait(timeout:)`.
      """
    reportFailure(.assertion, message, at: origin, blaming: .run(timeline))
  }
}
