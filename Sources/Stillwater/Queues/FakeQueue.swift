import StillwaterKernel
import Synchronization

/// A queue that holds its work until the test runs it, in order of deadline and then of arrival.
///
/// It has a clock of its own, which only running work and ``advance(by:fileID:filePath:line:)`` move.
/// Any thread may use it, and it never calls or releases a closure while it is locked.
@available(Stillwater 1, *)
public final class FakeQueue: DelayedDispatching {
  private typealias Work = @Sendable () -> Void

  /// Guarded by the queue's lock.
  private final class Item: @unchecked Sendable {
    var work: Work?

    init(work: @escaping Work) {
      self.work = work
    }
  }

  private struct State: ~Copyable {
    var items: TimerHeap<Item> = TimerHeap()
    var pendingCount: Int = 0
    var now: Int64 = 0

    mutating func take(_ item: Item) -> Work? {
      guard let work: Work = item.work else { return nil }
      item.work = nil
      pendingCount -= 1
      return work
    }
  }

  /// How many more items than were pending one call will run, before it gives up.
  private static let requeueLimit: Int = 100_000

  private let state: Mutex<State> = Mutex(State())

  /// Makes an empty queue.
  public init() {}

  /// How much work has been dispatched and has neither run nor been cancelled, delayed or not.
  public var pendingCount: Int {
    state.withLock { (state: inout State) in state.pendingCount }
  }

  /// Holds `work` until the test runs it.
  public func dispatch(_ work: @escaping @Sendable () -> Void) {
    dispatch(after: .zero, work)
  }

  /// Holds `work` until the test runs it, or advances the queue's clock by `delay`.
  @discardableResult
  public func dispatch(
    after delay: Duration, _ work: @escaping @Sendable () -> Void
  ) -> ScheduledWork {
    let item: Item = Item(work: work)
    state.withLock { (state: inout State) in
      state.items.insert(item, deadline: Self.instant(delay, after: state.now))
      state.pendingCount += 1
    }
    return ScheduledWork { [weak self, weak item] in
      guard let self, let item else { return }
      _ = state.withLock { (state: inout State) in state.take(item) }
    }
  }

  /// Runs the next item, moving the queue's clock to it if it is delayed.
  ///
  /// - Returns: False if nothing was pending.
  @discardableResult
  public func runNext() -> Bool {
    runNext(dueBy: Int64.max)
  }

  /// Runs everything, delayed work and work that is dispatched meanwhile included.
  ///
  /// Work that keeps dispatching itself fails the test instead of hanging it.
  public func runAll(fileID: String = #fileID, filePath: String = #filePath, line: Int = #line) {
    runAll(dueBy: Int64.max, at: SourceLine(fileID: fileID, filePath: filePath, line: line))
  }

  /// Moves the queue's clock, and runs what is due up to and including the new time.
  public func advance(
    by duration: Duration,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard duration >= .zero else {
      let message: String = "Time cannot go back: pass zero or more to advance, not \(duration)."
      return reportFailure(.misuse, message, at: location)
    }
    let deadline: Int64 = state.withLock { Self.instant(duration, after: $0.now) }
    runAll(dueBy: deadline, at: location)
    state.withLock { (state: inout State) in state.now = max(state.now, deadline) }
  }

  private func runAll(dueBy deadline: Int64, at location: SourceLine) {
    let limit: Int = pendingCount + Self.requeueLimit
    var count: Int = 0
    while runNext(dueBy: deadline) {
      count += 1
      guard count <= limit else {
        let message: String = """
          The queue still had work after running \(limit) items: something dispatches itself for \
          ever. Step through it with `runNext()`, or with a shorter `advance(by:)`.
          """
        return reportFailure(.assertion, message, at: location)
      }
    }
  }

  private func runNext(dueBy deadline: Int64) -> Bool {
    let work: Work? = state.withLock { (state: inout State) in
      while state.items.firstDeadline <= deadline {
        let due: Int64 = state.items.firstDeadline
        guard let item: Item = state.items.popFirst() else { break }
        guard let work: Work = state.take(item) else { continue }
        state.now = max(state.now, due)
        return work
      }
      return nil
    }
    work?()
    return work != nil
  }

  private static func instant(_ delay: Duration, after start: Int64) -> Int64 {
    start + min(delay.saturatedNanoseconds, Int64.max - start)
  }
}
