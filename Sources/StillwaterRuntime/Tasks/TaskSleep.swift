import CInterpose
import Dispatch
import StillwaterKernel
import Synchronization

/// Suspends the calling task until `deadline` in virtual time.
///
/// As the standard library's sleep does, this leaves its actor first. If the task has left its run on the way, as a
/// static's does when the run ends, it sleeps `delay` for real.
@available(Stillwater 1, *)
@concurrent package func sleepInRun(until deadline: Int64, delay: Int64, isCancellable: Bool)
  async throws
{
  guard let run = Capture.currentRun else {
    let length = UInt64(max(0, delay))
    if isCancellable { return try await Task.sleep(nanoseconds: length) }
    return try await Task { try await Task.sleep(nanoseconds: length) }.value
  }
  let timer = TaskSleep(until: deadline, in: run)
  guard isCancellable else { return try await withUnsafeThrowingContinuation(timer.begin) }
  try await withTaskCancellationHandler {
    try await withUnsafeThrowingContinuation(timer.begin)
  } onCancel: {
    timer.end()?.resume(throwing: CancellationError())
  }
}

/// One sleep of a task: a `Task.sleep`, or a sleep on a standard clock, on `sim.clock` or in one of our doubles.
@available(Stillwater 1, *)
final class TaskSleep: VirtualTimer, Work, Reportable, @unchecked Sendable {
  fileprivate typealias Continuation = UnsafeContinuation<Void, any Error>

  private static let notBegun: UInt = 0
  private static let over: UInt = 1

  let deadline: Int64
  fileprivate(set) var isLive: Bool = true
  private let run: Run
  private let sleeper: SimulatedTask?
  /// One of the two values above, or in between them, the continuation. A cancellation may come from any thread.
  private let state: Atomic<UInt> = Atomic(TaskSleep.notBegun)

  fileprivate init(until deadline: Int64, in run: Run) {
    let (sleeper, now) = (SimulatedTask.current, run.scheduler.clock.now)
    let asked = deadline > VirtualClock.endOfTime ? VirtualClock.never : deadline
    (self.run, self.sleeper) = (run, sleeper)
    self.deadline = sleeper?.sleep.rounding.end(ofSleepUntil: asked, at: now) ?? asked
  }

  var name: String? { sleeper?.name ?? "timer" }
  var who: Name? { sleeper?.who ?? Name(text: "timer") }
  var isTask: Bool { sleeper != nil }
  var announcesUses: Bool { sleeper != nil }

  func fire(inPlace: Bool) {
    // A resume runs none of the user's code, so it needs a step only to race with others.
    if inPlace { return run.asUserCode(perform) }
    let scheduler = run.scheduler
    scheduler.post(
      sleeper.map { scheduler.spawn(self, actingFor: $0.agent) } ?? scheduler.spawn(self))
  }

  func perform() {
    if let sleeper, run.scheduler.events.isDetailed {
      withoutCapture { run.tasks.announceUse(ofTaskAt: UInt(bitPattern: sleeper.address)) }
    }
    guard let continuation = end() else { return }
    sleeper?.sleep.isEnding = true
    continuation.resume()
    sleeper?.sleep.isEnding = false
  }

  func discard() {}

  /// Leaves the rest of the sleep to the real clock.
  fileprivate func handBack(at now: Int64) {
    isLive = false
    guard deadline <= VirtualClock.endOfTime else { return }
    DispatchQueue.global().asyncAfter(deadline: .now() + .nanoseconds(Int(deadline - now))) {
      self.end()?.resume()
    }
  }

  fileprivate func begin(_ continuation: Continuation) {
    let waiting = unsafeBitCast(continuation, to: UInt.self)
    guard
      state.compareExchange(
        expected: Self.notBegun, desired: waiting, ordering: .acquiringAndReleasing
      ).exchanged
    else { return continuation.resume(throwing: CancellationError()) }
    stillwater_reserve_continuation(
      unsafeBitCast(continuation, to: UnsafeMutableRawPointer.self), true)
    sleeper?.sleep.timer = self
    run.scheduler.clock.add(self, at: deadline)
  }

  /// Returns the continuation to the first caller, if the sleep has begun.
  fileprivate func end() -> Continuation? {
    let old = state.exchange(Self.over, ordering: .acquiringAndReleasing)
    guard old > Self.over, let task = UnsafeMutableRawPointer(bitPattern: old) else { return nil }
    stillwater_reserve_continuation(task, false)
    return unsafeBitCast(task, to: Continuation.self)
  }
}

/// What a task keeps about its sleeps.
@available(Stillwater 1, *)
struct TaskSleepState {
  /// Set while the task's own timer is waking it. It then goes first, as that timer's continuation.
  var isEnding: Bool = false
  fileprivate var timer: TaskSleep?
  fileprivate var rounding: SleepRounding = SleepRounding()

  var deadline: Int64? { timer?.deadline }

  /// The timer has fired, or the sleep was cancelled.
  mutating func noteWake() {
    timer.take()?.isLive = false
  }

  mutating func handBack(at now: Int64) {
    timer.take()?.handBack(at: now)
  }
}
