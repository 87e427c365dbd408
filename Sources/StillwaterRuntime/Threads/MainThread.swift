import Foundation
import Synchronization

/// Gives the real main thread to whoever asks: through the main queue, or directly while that thread
/// is blocked in a synchronous `simulate`.
@available(Stillwater 1, *)
package enum MainThread {
  private typealias Work = @Sendable () -> Void

  private struct State {
    var pending: [Work] = []
    var doorbell: DispatchSemaphore?
  }

  /// How often a caller that is blocked looks whether it has been cancelled.
  package static let timeBetweenLooks: DispatchTimeInterval = .milliseconds(50)
  private static let state: Mutex<State> = Mutex(State())

  /// Whether the caller is on the main thread or the main queue.
  package static var isCurrent: Bool { Thread.isMainThread || isOnMainQueue }

  /// Whether the caller is the main thread's own code, as a synchronous XCTest method is. Inside a
  /// block of the main queue, a run loop cannot serve that queue.
  private static var canServeMainQueue: Bool {
    Thread.isMainThread && withUnsafeCurrentTask { $0 == nil } && RunLoop.current.currentMode == nil
  }

  package static func perform(_ work: @escaping @Sendable () -> Void) {
    let doorbell = state.withLock { state in
      state.pending.append(work)
      return state.doorbell
    }
    doorbell?.signal()
    DispatchQueue.main.async { _ = performNext() }
  }

  /// Blocks the main thread or queue until work that it was given makes `isDone` true.
  package static func serve(until isDone: () -> Bool) {
    guard !canServeMainQueue else {
      while !isDone() { _ = RunLoop.current.run(mode: .default, before: .distantFuture) }
      return
    }
    let doorbell = DispatchSemaphore(value: 0)
    state.withLock { $0.doorbell = doorbell }
    defer { state.withLock { $0.doorbell = nil } }
    while !isDone() {
      if !performNext() { _ = doorbell.wait(timeout: .now() + timeBetweenLooks) }
    }
  }

  private static func performNext() -> Bool {
    let work = state.withLock { $0.pending.isEmpty ? nil : $0.pending.removeFirst() }
    work?()
    return work != nil
  }
}
