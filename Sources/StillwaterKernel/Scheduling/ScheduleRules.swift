import StillwaterSearch

/// Everything that decides what a token's choices mean. A token's version picks its rules.
///
/// A token stores positions in the list of ready agents, and hashes of the agents' names. So
/// whatever adds an option, or gives out a name, is part of the format, however incidental it
/// looks. Released rules never change.
package struct ScheduleRules: Sendable {
  package var version: Token.Version
  /// Whether there are points inside synchronous code, and a model of who holds each lock.
  package var seesInsideSteps: Bool = false
  /// Whether random numbers and UUIDs come from the run's seeds.
  package var controlsRandomness: Bool = false
  /// Whether what a static's initializer starts belongs to the process, and not to the run.
  package var borrowsProcessWork: Bool = false
  /// Whether a `sync` on one of XCTest's own queues is a scheduling point.
  package var switchesInsideXCTest: Bool = true
  /// Whether a hop to an executor of the user's is a scheduling point, and its jobs are watched.
  package var followsOwnExecutors: Bool = false
  /// Whether an actor knows five classes of priority, as the runtime's does, and not 256.
  package var sortsByPriorityClass: Bool = false
  /// Whether a strategy is asked how each race inside Dispatch and the kernel goes: a timeout or a
  /// timer against what is due with it, a late waiter against one that was woken.
  package var asksAboutSystemRaces: Bool = false
  /// Whether the caller of `concurrentPerform` may perform iterations itself.
  package var loopsOnCaller: Bool = false
  /// Whether a queue goes to the back of its target's line before and after a `sync`.
  package var syncLosesPlaceOnTarget: Bool = false
  /// Whether a source's other handlers wait for its registration handler, on a concurrent queue too.
  package var ordersSourceHandlers: Bool = false
  /// Whether the sockets, pipes and polls that a run opens are on its timeline.
  package var modelsDescriptors: Bool = false

  /// The blocks of a serial queue all go by the number of the first, although each takes a new one.
  package var sharesNumbersOnSerialQueues: Bool
  /// A timer source takes a number each time that it is armed, although its timer is no agent.
  package var numbersSourceTimers: Bool
  /// The timer of a `Task.sleep` is an option of its own, under the sleeper's number. With this
  /// short cut it takes no step when nothing else is due, ready or waiting to be cancelled.
  package var firesLoneTimersInPlace: Bool
  /// With this many steps parked, a call that need not wait is no scheduling point.
  package var parkedStepsThatStopYields: Int
  /// With this many waiting in a `sync`, whoever they stand behind goes next, with no decision.
  package var parkedStepsThatCrowd: Int = .max
  /// A pick that is further than this from both ends of the list leaves its place to the newest agent.
  /// Closing the gap would take time in the length of the list.
  package var orderedReach: Int = .max

  // The limits of each `Streak`.

  /// Scheduling points at which the caller goes on, before it goes behind the other ready agents.
  package var yieldStreak: Int
  /// Steps, before a timeline that is never idle waits a moment for `sim.outside`.
  package var stepStreakBeforeOutsideWork: Int
  /// Steps, before a timeline that is never idle lets the real main queue run. Portable mode only.
  package var stepStreakBeforeMainQueue: Int
  /// Looks at polled conditions that wake other work, before the clock may move.
  package var lookStreak: Int
  /// Sleeps of no length straight after a real one, before one takes a nanosecond.
  package var emptySleepStreak: Int
  /// Visits to one lock, variable or cancellation check at one site, before others go first. That
  /// may be no spin at all, so a patient run, which is to keep its order, waits much longer.
  package var spinStreak: (patient: Int32, searching: Int32, again: Int32) = (.max, .max, .max)

  package static let v1: ScheduleRules = ScheduleRules(
    version: .one, sharesNumbersOnSerialQueues: true, numbersSourceTimers: true,
    firesLoneTimersInPlace: true,
    parkedStepsThatStopYields: 32, yieldStreak: 100, stepStreakBeforeOutsideWork: 1_000,
    stepStreakBeforeMainQueue: 101, lookStreak: 16, emptySleepStreak: 100)

  package static let v2: ScheduleRules = {
    var rules: ScheduleRules = .v1
    (rules.version, rules.seesInsideSteps, rules.controlsRandomness) = (.two, true, true)
    (rules.borrowsProcessWork, rules.switchesInsideXCTest) = (true, false)
    (rules.followsOwnExecutors, rules.sortsByPriorityClass) = (true, true)
    (rules.asksAboutSystemRaces, rules.loopsOnCaller) = (true, true)
    (rules.syncLosesPlaceOnTarget, rules.ordersSourceHandlers) = (true, true)
    (rules.modelsDescriptors, rules.parkedStepsThatCrowd, rules.orderedReach) = (true, 64, 128)
    rules.spinStreak = (patient: 1 << 20, searching: 10_000, again: 1_000)
    return rules
  }()
}
