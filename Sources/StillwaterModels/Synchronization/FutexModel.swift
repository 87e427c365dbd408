import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// `FUTEX_WAIT` and `FUTEX_WAKE`. The word does not say who is to change it, so a waiter is parked
/// until it is woken, by a step or by a real thread that shares the lock.
final class FutexModel: ModelBase, Model {
  private struct Waiter {
    let agent: Agent
    let call: StillwaterFutexCall
    /// What `stillwater_touch_count` was when the wait began.
    let realWakeCount: UInt32
  }

  private lazy var lists: WaitLists = WaitLists(named: "a futex", in: run)
  /// Oldest first.
  private var waiters: [Waiter] = []

  /// The toolchain's libraries use futexes to wait for real threads. So does its `Mutex`, unless a
  /// parked step may be the one that holds it.
  static func takesWait(_ call: StillwaterFutexCall, in run: RunHandle) -> Bool {
    guard run.caller != nil else { return false }
    return call.isOfMutex
      ? run.hasParkedSteps : Toolchain.image(ofCaller: call.caller)?.isUsers == true
  }

  /// Returns false if the deadline came first.
  func wait(_ call: StillwaterFutexCall) -> Bool {
    guard let agent = run.agentToPark() else { return true }
    let realWakeCount = stillwater_touch_count(UInt(bitPattern: call.word))
    // A real thread may have changed the word, and made its wake, since the caller looked.
    guard call.word.pointee == call.value else { return true }
    waiters.append(Waiter(agent: agent, call: call, realWakeCount: realWakeCount))
    defer { waiters.removeAll { $0.agent === agent } }
    guard run.wait(in: lists.list(for: call.word), until: call.deadline) else { return false }
    run.announce(.receive(.object(call.word)))
    return true
  }

  /// Wakes steps that wait on the call's word, and returns how many it woke.
  func wake(_ call: StillwaterFutexCall) -> Int {
    let waiting = blocked.filter { $0.call.word == call.word && $0.call.bits & call.bits != 0 }.map(
      \.agent)
    let chosen = call.value <= 1 ? SystemRace(in: run).waiterToWake(among: waiting[...]) : nil
    let woken = chosen.map { [$0] } ?? Array(waiting.prefix(max(1, Int(call.value))))
    guard !woken.isEmpty else { return 0 }
    run.announce(.send(.object(call.word)))
    for waiter in woken { run.wake(waiter) }
    run.offerPoint()
    return woken.count
  }

  func noticeRealThreads() -> Bool {
    let woken = blocked.filter {
      stillwater_touch_count(UInt(bitPattern: $0.call.word)) != $0.realWakeCount
        && $0.call.word.pointee != $0.call.value
    }
    for waiter in woken { run.wake(waiter.agent) }
    return !woken.isEmpty
  }

  func noticeUnseenChanges() -> Bool { noticeRealThreads() }

  var stallCause: StallCause? { blocked.isEmpty ? nil : .realLock }

  private var blocked: [Waiter] { waiters.filter { $0.agent.state == .blocked } }
}
