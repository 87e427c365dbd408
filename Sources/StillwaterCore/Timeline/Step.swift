import CInterpose

/// Something that can run on the timeline. Subclasses say what; the scheduler does not care.
@available(Stillwater 1, *)
class Step {
  // A run outlives its steps: it is never freed while any is unfinished.
  unowned(unsafe) let run: Run

  /// The task or queue that this step belongs to, and the one that created that.
  @exclusivity(unchecked) final var agent: Int
  @exclusivity(unchecked) final var parentAgent: Int = 0
  /// Whether the step only evaluates a polled condition, and so gives no reason to poll again.
  @exclusivity(unchecked) final var isObserving: Bool = false

  /// The queue or actor that the step runs on, if any.
  @exclusivity(unchecked) final var lane: Lane?
  @exclusivity(unchecked) final var isBarrier: Bool = false
  /// The lane whose queue the step is in: its own, or one that its own targets.
  @exclusivity(unchecked) final var awaitedLane: Lane?
  @exclusivity(unchecked) final var nextInLane: Step?
  /// Whether the step is on its way to `lane`, and has no place in its order yet.
  @exclusivity(unchecked) final var isApproaching: Bool = false
  /// Counts up through the run, each time a step is posted.
  @exclusivity(unchecked) final var serial: Int = 0
  @exclusivity(unchecked) final var isReady: Bool = false
  /// Set on a timer that must not fire.
  @exclusivity(unchecked) final var isCancelled: Bool = false
  /// The blocking call that this step is in, if it has begun and is parked.
  @exclusivity(unchecked) final var waiter: Waiter?

  /// Makes a step that is an agent of its own, created by whatever is running.
  init(in run: Run) {
    self.run = run
    agent = run.newAgent()
    if let creator: Step = run.currentStep {
      parentAgent = creator.agent
      isObserving = creator.isObserving
    }
  }

  /// Makes a step that continues another's work.
  init(continuing owner: Step) {
    run = owner.run
    agent = owner.agent
    parentAgent = owner.parentAgent
    isObserving = owner.isObserving
  }

  /// Makes a step that belongs to no agent, and so leaves the numbering of agents alone.
  init(bookkeepingIn run: Run) {
    self.run = run
    agent = 0
  }

  /// Does the work, with its lane held and its thread captured.
  func perform() {}

  /// Called when the step's timer is due.
  func fire() {
    run.postDue(self)
  }

  /// Called instead of `fire` when nothing else could go first, which allows a short cut.
  func fireAlone() {
    fire()
  }

  /// Whether a pending timer still counts: as a reason to move the clock, and as a leak.
  var isLiveTimer: Bool { !isCancelled }

  /// Called instead of `fire` on a timer that no longer counts.
  func discard() {}

  /// An actor takes a job of higher priority first.
  var priority: UInt8 { 0 }

  /// The step that a report names for this one.
  var owner: Step { self }

  /// How a report names the step, or `nil` if it is only bookkeeping.
  var name: String? { nil }

  /// Where in the user's code the step goes on.
  var place: Place { .unknown }
}
