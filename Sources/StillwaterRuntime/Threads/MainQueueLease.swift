import Dispatch
import Synchronization

/// Holds the real main queue, so that simulated main-actor steps exclude real ones.
///
/// It is taken at a run's first such step and kept to the run's end, or a little longer if another
/// run follows at once.
@available(Stillwater 1, *)
final class MainQueueLease: @unchecked Sendable {
  // Swift 6.3.1 crashes if this is private and the module is optimized file by file.
  enum State: Int, AtomicRepresentable {
    case free
    case held
    /// Held, and a step on the main lane has begun and not ended.
    case inUse
  }

  private static let longestHold: DispatchTimeInterval = .milliseconds(5)

  private let state: Atomic<State> = Atomic(.free)
  private let released: Mutex<DispatchSemaphore?> = Mutex(nil)
  private var expiry: DispatchTime?

  var isHeld: Bool { state.load(ordering: .acquiring) != .free }

  func beginStep() {
    // A step that was dropped half way has left it in use.
    if change(from: .held, to: .inUse) || state.load(ordering: .acquiring) == .inUse { return }
    acquire { true }
    state.store(.inUse, ordering: .releasing)
  }

  /// Lets go of the main queue, and takes it again once it has run what was waiting for it. Until
  /// `isDone` says so, that is repeated for what has come to wait in the meantime.
  func acquire(when isDone: @escaping @Sendable () -> Bool) {
    let granted = DispatchSemaphore(value: 0)
    let release = DispatchSemaphore(value: 0)
    Self.onMain(when: isDone) {
      granted.signal()
      release.wait()
    }
    self.release()
    granted.wait()
    released.withLock { $0 = release }
    expiry = .now() + Self.longestHold
    state.store(.held, ordering: .releasing)
  }

  private static func onMain(
    when isDone: @escaping @Sendable () -> Bool, _ work: @escaping @Sendable () -> Void
  ) {
    MainThread.perform {
      if isDone() { work() } else { onMain(when: isDone, work) }
    }
  }

  func endStep() {
    _ = change(from: .inUse, to: .held)
  }

  /// Lets other tests' main-actor work through, if it has been kept waiting for long enough.
  func endRun() {
    guard let expiry else { return }
    endStep()
    if DispatchTime.now() >= expiry {
      self.expiry = nil
      release()
    }
  }

  func releaseIfIdle() {
    if change(from: .held, to: .free) { letMainGo() }
  }

  func release() {
    if state.exchange(.free, ordering: .acquiringAndReleasing) != .free { letMainGo() }
  }

  private func letMainGo() {
    released.withLock { _ = $0?.signal() }
  }

  private func change(from old: State, to new: State) -> Bool {
    state.compareExchange(expected: old, desired: new, ordering: .acquiringAndReleasing).exchanged
  }
}
