import CInterpose
import Foundation
import Synchronization

/// One of our threads. A run needs one, and one more for each step that is in a blocking call.
@available(Stillwater 1, *)
final class Strand: @unchecked Sendable {
  /// How many threads stay around with nothing to do.
  static let spareLimit: Int = 8
  private static let lingering: DispatchTimeInterval = .microseconds(100)
  private static let spares: Mutex<[Strand]> = Mutex([])

  private let baton: DispatchSemaphore = DispatchSemaphore(value: 0)
  private let hasExited: DispatchSemaphore = DispatchSemaphore(value: 0)
  /// Only a hint that a spare thread has its baton. Polling the semaphore would send it to sleep.
  private let isCalled: Atomic<Bool> = Atomic(false)
  private var shift: Shift?
  private var isAbandoned: Bool = false
  private(set) var threadID: Int32 = 0

  /// Has a spare or new thread go on with `shift`.
  static func start(serving shift: Shift) {
    if let spare: Strand = spares.withLock({ (spares: inout [Strand]) in spares.popLast() }) {
      spare.shift = shift
      spare.wake()
      spare.isCalled.store(true, ordering: .relaxed)
      return
    }
    let strand: Strand = Strand()
    strand.shift = shift
    let thread: Thread = Thread { strand.main() }
    thread.name = "stillwater"
    thread.stackSize = 8 << 20
    thread.start()
  }

  func wake() {
    baton.signal()
  }

  /// Waits, in the middle of a step, for the baton to come back or the run to end.
  func sleepInStep() {
    baton.wait()
    if isAbandoned { stillwater_abandon_stack() }
  }

  /// Ends a thread that is in `sleepInStep`, and waits until it holds nothing.
  func abandon() {
    isAbandoned = true
    baton.signal()
    hasExited.wait()
  }

  private func main() {
    threadID = stillwater_thread_id()
    stillwater_allow_frame_requests()
    // After an abandoned step the runtime's per-thread state is stale, so the thread is not reused.
    _ = stillwater_call_abandonable(
      { (strand: UnsafeMutableRawPointer) in unsafeBitCast(strand, to: Strand.self).serve() },
      Unmanaged.passUnretained(self).toOpaque())
    hasExited.signal()
  }

  private func serve() {
    while let shift: Shift = self.shift {
      self.shift = nil
      shift.serve(on: self)
      let isKept: Bool = Self.spares.withLock { (spares: inout [Strand]) in
        guard spares.count < Self.spareLimit else { return false }
        spares.append(self)
        return true
      }
      guard isKept else { return }
      awaitNextShift()
    }
  }

  /// Stays awake for a moment first: waking a thread costs more than a whole short simulation.
  private func awaitNextShift() {
    let bedtime: DispatchTime = .now() + Self.lingering
    while !isCalled.load(ordering: .relaxed) && DispatchTime.now() < bedtime {
      sched_yield()
    }
    baton.wait()
    isCalled.store(false, ordering: .relaxed)
  }
}
