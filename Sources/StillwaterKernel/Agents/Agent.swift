import StillwaterSearch

/// A task, a block, a thread or a timer's callback: something that takes steps, one agent at a time.
///
/// Only the scheduler changes an agent.
package final class Agent {
  package enum State {
    /// Has no step in progress, and waits to be posted: new, at an `await`, or delayed.
    case suspended
    /// Is on its way to a lane, and has no place in that lane's order yet. It may be picked.
    case approaching
    /// Waits for a lane.
    case queued
    /// May be picked.
    case ready
    case running
    /// Waits, in the middle of a step, to be woken.
    case blocked
    case finished

    /// A running agent may go straight to its next operation, since the runtime hands a task over
    /// before that task's step has returned.
    func canBecome(_ next: State) -> Bool {
      switch (self, next) {
      case (.suspended, .approaching), (.suspended, .queued), (.suspended, .ready),
        (.suspended, .running), (.suspended, .finished):
        true
      case (.approaching, .queued), (.approaching, .ready), (.approaching, .running): true
      case (.queued, .queued), (.queued, .ready), (.queued, .finished): true
      case (.ready, .queued), (.ready, .running), (.ready, .finished): true
      case (.running, _): next != .running
      case (.blocked, .ready): true
      default: false
      }
    }
  }

  /// `nil` once the agent has finished, so that what the work holds is let go.
  package internal(set) var work: (any Work)?
  /// What the agent will do when it is picked, or is doing.
  package internal(set) var pending: Operation = .begin()

  /// Made from the parent's, and from how many children that has had.
  package var id: StableID { moment.agent }
  /// How far the agent has got.
  var moment: Moment
  /// A hash of `id` and the number of jobs begun, from which the agent's deputies get their names.
  package internal(set) var jobID: StableID
  /// The code of its job, and that of the point at which it was last interrupted.
  var code: (job: StableID, point: StableID) = (.root, .root)
  var childCount: Int = 0
  /// How strategies know the agent. A deputy has its owner's, and the blocks of a serial queue share one.
  package internal(set) var number: Int
  /// The number of the agent that created this one, or zero.
  package let parent: Int
  /// Counts up through the run each time that any agent is posted, so it tells who came first.
  package internal(set) var ticket: Int = 0
  /// While this is above zero, the agents that this one makes are guests.
  package var guestScopeDepth: Int = 0
  /// The lane in whose line the agent stands: its own, or one that its own targets.
  package internal(set) var awaitedLane: Lane?
  /// The innermost lane that the step in progress holds.
  package private(set) var lane: Lane?
  private var outerLanes: [Lane] = []

  /// The life of the host that the agent runs on. It is `nil` for the test's own work.
  package internal(set) var boot: Boot?
  /// The same for the agents and timers that it makes. See `Scheduler.acting(for:_:)`.
  var bootOfNewWork: Boot?

  /// Set while the agent is blocked with a deadline.
  var timeout: Alarm?

  // A run may have a million agents, so the small fields are together, where they need no padding.
  var valueCount: Int32 = 0
  var libertyCount: Int32 = 0
  var faultCount: Int32 = 0
  var signalCount: Int32 = 0
  package internal(set) var state: State = .suspended
  /// Whether the agent only evaluates a polled condition, and so gives no reason to poll again.
  package var isObserving: Bool
  /// Whether the agent is not the run's own, and so may be missing from another run of the same body.
  package internal(set) var isGuest: Bool = false
  /// Above zero while the agent works for a static: in its initializer, or for good if that started it.
  package var staticScopeDepth: Int16 = 0
  /// Whether the last wait ended at its deadline.
  package internal(set) var hasTimedOut: Bool = false

  init(id: StableID, number: Int, parent: Int, isObserving: Bool) {
    (jobID, moment) = (id, Moment(agent: id, site: Moment.insideJob))
    self.number = number
    self.parent = parent
    self.isObserving = isObserving
  }

  /// The lanes that the step in progress holds, outermost first.
  package var heldLanes: [Lane] {
    guard let lane else { return [] }
    return outerLanes + [lane]
  }

  /// Whether it is blocked, and waits only for the clock.
  package var isAsleep: Bool { state == .blocked && pending.waitList == nil && hasDeadline }

  /// Whether the agent has stopped in the middle of a step, and so keeps a thread.
  package var isParked: Bool {
    pending.kind != .begin && (state == .blocked || state == .queued || state == .ready)
  }

  package var makesGuests: Bool { isGuest || guestScopeDepth > 0 }

  package var hasDeadline: Bool { timeout != nil }

  /// The resource that keeps the agent from being picked.
  package var awaitedResource: Resource? {
    state == .blocked ? pending.resource : awaitedLane
  }

  /// Returns how often the job has made work ready, this time included.
  package func countSignal() -> Int32 {
    signalCount &+= 1
    return signalCount
  }

  func beginJob() {
    moment = Moment(agent: id, job: moment.job &+ 1, site: Moment.insideJob)
    (jobID, signalCount) = (jobID.followed(by: 0), 0)
  }

  func push(_ inner: Lane) {
    if let lane { outerLanes.append(lane) }
    lane = inner
  }

  func popLane() -> Lane? {
    defer { lane = outerLanes.popLast() }
    return lane
  }
}
