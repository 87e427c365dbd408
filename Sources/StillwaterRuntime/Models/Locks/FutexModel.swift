import CInterpose
import Foundation
import StillwaterKernel

/// `FUTEX_WAIT` and `FUTEX_WAKE`. The word does not say who is to change it, so a waiter is parked
/// until it is woken, by a step or by a real thread that shares the lock.
@available(Stillwater 1, *)
final class FutexModel: Model {
  private struct Waiter {
    let agent: Agent
    let call: StillwaterFutexCall
    /// What `stillwater_touch_count` was when the wait began.
    let realWakeCount: UInt32
  }

  /// How long a real thread has to give up a lock, before a wait for it counts as a deadlock.
  private static let patienceWithRealThreads: Duration = .milliseconds(100)

  private unowned(unsafe) let run: Run
  private var lists: WaitLists
  /// Oldest first.
  private var waiters: [Waiter] = []

  init(run: Run) {
    self.run = run
    lists = WaitLists(named: "a futex", in: run.scheduler)
  }

  /// The toolchain's libraries use futexes to wait for real threads. So does its `Mutex`, unless a
  /// parked step may be the one that holds it.
  static func takesWait(_ call: StillwaterFutexCall, in run: Run) -> Bool {
    guard run.scheduler.current != nil else { return false }
    return call.isOfMutex
      ? !run.parking.steps.isEmpty : Toolchain.image(ofCaller: call.caller)?.isUsers == true
  }

  /// Returns false if the deadline came first.
  func wait(_ call: StillwaterFutexCall) -> Bool {
    guard let agent = run.scheduler.agentToPark() else { return true }
    let realWakeCount = stillwater_touch_count(UInt(bitPattern: call.word))
    // A real thread may have changed the word, and made its wake, since the caller looked.
    guard call.word.pointee == call.value else { return true }
    waiters.append(Waiter(agent: agent, call: call, realWakeCount: realWakeCount))
    defer { waiters.removeAll { $0.agent === agent } }
    guard run.parking.wait(in: lists.list(for: call.word), until: call.deadline) else {
      return false
    }
    Signals(in: run).receive(through: call.word)
    return true
  }

  /// Returns how many that woke.
  func wake(_ call: StillwaterFutexCall) -> Int {
    let woken = blocked.filter { $0.call.word == call.word && $0.call.bits & call.bits != 0 }
      .prefix(max(1, Int(call.value)))
    guard !woken.isEmpty else { return 0 }
    Signals(in: run).send(through: call.word)
    for waiter in woken { run.scheduler.wake(waiter.agent) }
    Signals(in: run).point()
    return woken.count
  }

  func noticeRealThreads() -> Bool {
    let woken = blocked.filter {
      stillwater_touch_count(UInt(bitPattern: $0.call.word)) != $0.realWakeCount
        && $0.call.word.pointee != $0.call.value
    }
    for waiter in woken { run.scheduler.wake(waiter.agent) }
    return !woken.isEmpty
  }

  func noticeUnseenChanges() -> Bool { noticeRealThreads() }

  /// Call it before a deadlock is reported. Returns whether a real thread has woken a waiter.
  func awaitRealWake() -> Bool {
    guard !blocked.isEmpty, run.purpose != .reduction else { return false }
    let end = ContinuousClock.now + Self.patienceWithRealThreads
    while !noticeRealThreads() {
      guard .now < end else { return false }
      usleep(100)
    }
    return true
  }

  private var blocked: [Waiter] { waiters.filter { $0.agent.state == .blocked } }
}
