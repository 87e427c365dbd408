import CInterpose
import Foundation
import Synchronization

/// A thread that can hold the baton. A run needs one, and one more for each step that is parked. A
/// thread that the user starts is one too, but performs only its own code.
@available(Stillwater 1, *)
package final class Worker: @unchecked Sendable {
  /// The state of a thread that is the process's, and that a run has only borrowed.
  enum Loan {
    /// It is where it can be given back.
    case atRest
    case busy
  }

  /// How many threads stay around with nothing to do: while runs follow each other, and after that.
  private static let spareLimit: (busy: Int, idle: Int) = (40, 8)
  private static let spares: Mutex<[Worker]> = Mutex([])

  /// A simulated thread is among the parked steps before it has begun and has set this.
  private let attachedThread: Atomic<Int32> = Atomic(0)
  var threadID: Int32 { attachedThread.load(ordering: .relaxed) }
  let points: ThreadPoints.Pointer = .allocate(capacity: 1)
  /// The task whose job an executor of the user's is running on this thread.
  var taskOnOwnExecutor: SimulatedTask?
  /// Whether the thread is in a `blockingHook`, from which an abandoned step can return.
  var hasWayBack: Bool = false
  var loan: Loan?
  /// What to do when the thread holds nothing any more, however its last step has ended.
  package var lastActs: [() -> Void] = []
  /// Once this is set, the thread may only return.
  package private(set) var isAbandoned: Bool = false
  package var isLent: Bool { loan != nil }
  /// Whether the job that it is running holds any lock of the user's.
  package var holdsLock: Bool { !points.pointee.holds.isEmpty }
  private let handoff: Handoff = Handoff()
  private let hasAnswered: DispatchSemaphore = DispatchSemaphore(value: 0)
  /// Written before `handoff` is given, and read after it is taken.
  private var baton: Baton?
  private var errand: (() -> Void)?

  init() {
    points.initialize(to: ThreadPoints())
  }

  deinit {
    points.deinitialize(count: 1).deallocate()
  }

  /// Has a spare or new thread carry `baton` on. Returns false if there is none to be had.
  static func start(with baton: Baton) -> Bool {
    if let spare = spares.withLock({ $0.popLast() }) {
      spare.baton = baton
      spare.wake()
      return true
    }
    let worker = Worker()
    worker.baton = baton
    return RealThread.start(named: "stillwater", worker.main)
  }

  /// Ends the spare threads that only a search with many parked steps needed.
  static func dismissExtraSpares() {
    // The caller is about to become a spare itself.
    let extra = spares.withLock { spares in
      defer { spares = spares.suffix(spareLimit.idle - 1) }
      return spares.dropLast(spareLimit.idle - 1)
    }
    for worker in extra { worker.wake() }
  }

  /// The one way out of a step that can never go on. It drops the calling thread's frames, and runs
  /// none of the user's code: no `defer` and no `deinit`. The locks that it holds are given up.
  ///
  /// The jump lands in each real queue or actor that the step holds, innermost first. That gets to
  /// unlock, and then calls this again. The last jump lands in `main()`, and the thread ends.
  package static func abandonStep() -> Never {
    stillwater_swap_run(nil)
    ThreadPoints.current?.pointee.abandon()
    stillwater_abandon_stack()
  }

  func wake() {
    handoff.give()
  }

  /// Waits, in the middle of a step, for the baton to come back or the run to end.
  func sleepInStep() {
    handoff.take()
    while let errand = errand.take() {
      errand()
      hasAnswered.signal()
      handoff.take()
    }
  }

  /// Has a thread that is in `sleepInStep` call `errand`, and waits for that.
  func performWhileParked(_ errand: @escaping () -> Void) {
    self.errand = errand
    wake()
    hasAnswered.wait()
  }

  /// Ends a thread that is in `sleepInStep`, and waits until it holds nothing.
  func abandon(byReturning: Bool = false) {
    // Its frames are not ours to drop, so it gives up its locks and sleeps for good.
    if loan == .busy { return performWhileParked { ThreadPoints.current?.pointee.abandon() } }
    guard loan == .atRest || (byReturning && hasWayBack) else {
      return performWhileParked { Self.abandonStep() }
    }
    isAbandoned = true
    wake()
    hasAnswered.wait()
  }

  /// Makes the calling thread this worker's.
  func attach() {
    attachedThread.store(stillwater_thread_id(), ordering: .relaxed)
    stillwater_allow_frame_requests()
    stillwater_guard_stack()
    stillwater_set_points(points)
  }

  /// Tells `abandon()` that the thread holds nothing any more.
  func noteStackIsEmpty() {
    for act in exchange(&lastActs, with: []) { act() }
    hasAnswered.signal()
  }

  @Sendable private func main() {
    attach()
    defer { stillwater_set_points(nil) }
    // After an abandoned step the runtime's per-thread state is stale, so the thread is not reused.
    _ = stillwater_call_abandonable(
      { Unmanaged<Worker>.fromOpaque($0).takeUnretainedValue().serve() },
      Unmanaged.passUnretained(self).toOpaque())
    noteStackIsEmpty()
  }

  private func serve() {
    while let baton = baton.take() {
      baton.carry(on: self)
      if isAbandoned { return }
      let isKept = Self.spares.withLock { spares in
        guard spares.count < Self.spareLimit.busy else { return false }
        spares.append(self)
        return true
      }
      if isKept { handoff.take() }
    }
  }
}
