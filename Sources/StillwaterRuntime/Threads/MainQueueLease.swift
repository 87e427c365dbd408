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

  /// The main thread's side of one lease. It waits there, and runs what it is given.
  private final class Hold: @unchecked Sendable {
    let bell: DispatchSemaphore = DispatchSemaphore(value: 0)
    let answer: DispatchSemaphore = DispatchSemaphore(value: 0)
    /// A ring of the bell with no errand ends the lease.
    var errand: (() -> Void)?

    @Sendable func serve() {
      repeat {
        errand.take()?()
        answer.signal()
        bell.wait()
      } while errand != nil
    }
  }

  private static let longestHold: DispatchTimeInterval = .milliseconds(5)

  private let state: Atomic<State> = Atomic(.free)
  private let hold: Mutex<Hold?> = Mutex(nil)
  private var expiry: DispatchTime?

  var isHeld: Bool { state.load(ordering: .acquiring) != .free }

  func beginStep() {
    // A step that was dropped half way has left it in use.
    if change(from: .held, to: .inUse) || state.load(ordering: .acquiring) == .inUse { return }
    acquire()
    state.store(.inUse, ordering: .releasing)
  }

  /// Lets go of the main queue, and takes it again once it has run what was waiting for it.
  func acquire() {
    let next = Hold()
    MainThread.perform(next.serve)
    release()
    next.answer.wait()
    hold.withLock { $0 = next }
    expiry = .now() + Self.longestHold
    state.store(.held, ordering: .releasing)
  }

  /// Has the thread that is being held call `errand`, and waits for that. Call it in a step on the main lane.
  func performOnMainThread(_ errand: @escaping () -> Void) {
    guard let hold = hold.withLock({ $0 }) else { return }
    hold.errand = errand
    hold.bell.signal()
    hold.answer.wait()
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
    hold.withLock { _ = $0?.bell.signal() }
  }

  private func change(from old: State, to new: State) -> Bool {
    state.compareExchange(expected: old, desired: new, ordering: .acquiringAndReleasing).exchanged
  }
}
