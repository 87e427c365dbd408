/// A step that may go next, as a strategy sees it.
package struct Option {
  package var id: StableID
  /// The task or queue that the step belongs to, numbered by first appearance.
  package var agent: Int
  /// The agent that created this one, or zero.
  package var parent: Int
  /// The step's own number, unique in its run.
  package var step: Int
  /// What the step is about to use, if it names a resource.
  package var footprint: Footprint?
  /// Names what the agent is about to do. See `Decision.moment`.
  package var moment: StableID = .root

  package init(id: StableID, agent: Int, parent: Int, step: Int, footprint: Footprint? = nil) {
    self.id = id
    self.agent = agent
    self.parent = parent
    self.step = step
    self.footprint = footprint
  }
}

/// A view of the scheduler's own list, which is valid for one decision.
package typealias Options = UnsafeBufferPointer<Option>

/// A place where a run can go on in more than one way. Pick zero is always the default.
package struct Decision {
  package enum Kind: Int {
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
  }

  package let kind: Kind
  package private(set) var count: Int
  /// The steps on offer, or the one task that may be cancelled. Otherwise empty.
  package private(set) var options: Options
  /// Names the decision by who is where, so that it is known again under another schedule.
  package let moment: StableID
  /// Set if the decision comes in the middle of synchronous code.
  package var point: Point?
  /// The one shared resource that was used since the last decision. It is `nil` if there were more,
  /// or if code ran that could have used any.
  package var lastFootprint: Footprint?
  /// Whether the step that the last decision let go did nothing whose order is seen to matter.
  package var wasLastStepQuiet: Bool = false
  package var newestResource: ResourceID = 0
  /// How many decisions the run has made before this one.
  var position: Int = 0
  /// A hash of everything that was on offer so far, and of who was picked.
  var fingerprint: UInt64 = 0

  package init(_ kind: Kind, count: Int, options: Options, at moment: StableID) {
    self.kind = kind
    self.count = count
    self.options = options
    self.moment = moment
  }

  /// One moment may have a decision of each kind.
  var question: StableID { moment.followed(by: kind.rawValue) }

  var isAmongAgents: Bool { kind == .step || kind == .interruption }

  func narrowed(to options: Options) -> Decision {
    var decision: Decision = self
    (decision.count, decision.options) = (options.count, options)
    return decision
  }

  /// The option behind a pick, if it is about an agent.
  func option(at pick: Int) -> Option? {
    isAmongAgents ? options[pick] : options.first
  }

  /// What a token stores beside a pick. Version 1 tells by it whether the pick still fits, and
  /// version 2 finds the decision by it.
  func check(for pick: Int, version: Token.Version) -> Int {
    switch version {
    case .one:
      let agent: UInt64 = UInt64(option(at: pick)?.agent ?? 0)
      return Int(Generator.mix(fingerprint &+ agent) % UInt64(version.checkLimit))
    case .two:
      let name: StableID = question.followed(
        by: option(at: pick)?.id ?? StableID(bits: UInt64(count)))
      return Int(name.bits % UInt64(version.checkLimit))
    }
  }
}
