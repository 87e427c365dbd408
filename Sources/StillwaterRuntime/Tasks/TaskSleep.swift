import CInterpose
import Dispatch
import StillwaterKernel

/// The timer of a `Task.sleep`. It holds the runtime's job, which resumes the sleeping task.
@available(Stillwater 1, *)
package final class TaskSleep: VirtualTimer, Work, Reportable {
  let deadline: Int64
  package fileprivate(set) var isLive: Bool = true
  fileprivate private(set) var hasFired: Bool = false
  private let sleeper: SimulatedTask
  private let job: UnsafeMutableRawPointer
  /// Set for a sleep with a tolerance, whose job is a timer source's handler.
  private let handler: StillwaterFunction?

  /// Takes the job that the runtime wants run at `deadline`, for the task that is calling.
  package static func start(
    _ job: UnsafeMutableRawPointer, through handler: StillwaterFunction? = nil,
    at deadline: Int64, in run: RunHandle
  ) {
    guard let sleeper: SimulatedTask = .current else {
      let timer = ClosureWork(name: "timer") { Self.run(job, through: handler) }
      return run.postBlock(run.spawn(timer), to: .begin(), at: deadline)
    }
    let end = sleeper.sleep.rounding.end(ofSleepUntil: deadline, at: run.now)
    let timer = TaskSleep(of: sleeper, until: end, job: job, handler: handler)
    sleeper.sleep.timer = timer
    run.setTimer(timer, at: end)
  }

  private init(
    of sleeper: SimulatedTask, until deadline: Int64, job: UnsafeMutableRawPointer,
    handler: StillwaterFunction?
  ) {
    (self.sleeper, self.deadline, self.job, self.handler) = (sleeper, deadline, job, handler)
  }

  package var name: String? { sleeper.name }
  package var who: Name? { sleeper.who }
  package var isTask: Bool { true }
  package var announcesUses: Bool { true }

  package func fire(inPlace: Bool) {
    hasFired = true
    let run = sleeper.run
    // The job runs none of the user's code, so it needs a step only to race with others.
    if inPlace { return run.asUserCode(perform) }
    run.scheduler.post(run.scheduler.spawn(self, actingFor: sleeper.agent))
  }

  package func perform() {
    let run = sleeper.run
    if run.scheduler.events.isDetailed {
      withoutCapture { run.tasks.announceUse(ofTaskAt: UInt(bitPattern: sleeper.address)) }
    }
    if isLive {
      sleeper.sleep.timer = nil
      sleeper.sleep.isEnding = true
    }
    runJob()
    sleeper.sleep.isEnding = false
  }

  package func discard() {}

  fileprivate func runJob() {
    Self.run(job, through: handler)
  }

  /// Leaves the rest of the sleep to the real clock.
  fileprivate func handBack(at now: Int64) {
    isLive = false
    guard deadline <= VirtualClock.endOfTime else { return }
    nonisolated(unsafe) let job = job
    DispatchQueue.global().asyncAfter(deadline: .now() + .nanoseconds(Int(deadline - now))) {
      [handler] in
      Self.run(job, through: handler)
    }
  }

  private static func run(_ job: UnsafeMutableRawPointer, through handler: StillwaterFunction?) {
    if let handler { handler(job) } else { stillwater_run_job(job, .generic) }
  }
}

/// What a task keeps about its sleeps.
@available(Stillwater 1, *)
struct TaskSleepState {
  /// Set while the task's own timer is waking it. It then goes first, as that timer's continuation.
  var isEnding: Bool = false
  /// The end of a sleep on `sim.clock`.
  var clockDeadline: Int64?
  fileprivate var timer: TaskSleep?
  fileprivate var rounding: SleepRounding = SleepRounding()
  private var cancelledTimer: TaskSleep?

  var deadline: Int64? { timer?.deadline ?? clockDeadline }

  /// If the task still has a timer, something else woke it, so the sleep was cancelled.
  mutating func noteWake() {
    guard let timer = timer.take() else { return }
    timer.isLive = false
    if !timer.hasFired { cancelledTimer = timer }
  }

  mutating func handBack(at now: Int64) {
    timer.take()?.handBack(at: now)
    freeCancelledTimer()
  }

  /// The job of a cancelled sleep must run too, since that is what frees it.
  mutating func freeCancelledTimer() {
    cancelledTimer.take()?.runJob()
  }
}
