/// A step that may go next, as a strategy sees it.
package struct Option {
  /// Whose step it is, and how far that agent has got.
  package var moment: Moment
  /// The task or queue that the step belongs to, numbered by first appearance.
  package var agent: Int
  /// The agent that created this one, or zero.
  package var parent: Int
  /// The step's own number, unique in its run.
  package var step: Int
  /// What the step is about to use, if it names a resource.
  package var footprint: Footprint?
  /// Tells the code that the step is about to run from other code, in this process.
  package var code: StableID = .root

  package init(at moment: Moment, agent: Int, parent: Int, step: Int, footprint: Footprint? = nil) {
    (self.moment, self.agent, self.parent) = (moment, agent, parent)
    (self.step, self.footprint) = (step, footprint)
  }

  var id: StableID { moment.agent }
}

/// A view of the scheduler's own list, which is valid for one decision.
package typealias Options = UnsafeBufferPointer<Option>

/// A place where a run can go on in more than one way. Pick zero is always the default.
package struct Decision {
  /// Version 2 tokens depend on the numbers of the first five.
  package enum Kind: Int, Sendable {
    /// Which ready step goes next. The default is the one that has waited longest.
    case step
    /// Whether the first option, which is at `point`, goes on or is interrupted by another.
    case interruption
    /// Which of several values the test gets.
    case value
    /// Whether a task is cancelled now (pick one) or not yet.
    case cancellation
    /// Whether the next timer fires now (pick one), ahead of work that is ready.
    case drift
    /// How a race inside Dispatch or the kernel goes, such as a timeout against a signal.
    case race
    /// Whether a job of higher priority gets to an actor before one that came earlier (pick one).
    case priority
    /// Whether the system does something rare that it is free to do, such as to wake a waiter for no reason.
    case liberty
    /// Whether the agent is held up from now on, for as long as the drift allows (pick one).
    case pause
    /// Whether a fault that the test has allowed strikes now (pick one). The option's `code` names the fault.
    case fault
  }

  package let kind: Kind
  package private(set) var count: Int
  /// The steps on offer, or the one agent that may be cancelled or paused. Otherwise empty.
  package private(set) var options: Options
  /// Where the agent is that goes by default, or else the one that ran last.
  package let moment: Moment
  /// Set if the decision comes in the middle of synchronous code.
  package var point: Point?
  /// For a value, a liberty or a fault, how many of that kind the agent has had, this one included.
  package var ordinal: Int32 = 0

  /// For a value, the pick that a sampling search is to make. The body then plans its own cases, and a token still holds them.
  package var suggestion: Int?

  package init(_ kind: Kind, count: Int, options: Options, at moment: Moment) {
    (self.kind, self.count, self.options, self.moment) = (kind, count, options, moment)
  }

  var isAmongAgents: Bool { kind == .step || kind == .interruption }

  /// What a constraint knows it by. One with an ordinal goes by that alone, which no `await` or lock shifts.
  var name: Moment { kind.hasOrdinal ? Moment(agent: moment.agent, job: ordinal) : moment }

  func narrowed(to options: Options) -> Decision {
    var decision = self
    (decision.count, decision.options) = (options.count, options)
    return decision
  }
}

extension Decision.Kind {
  var hasOrdinal: Bool { self == .value || self == .liberty || self == .fault }
}
