/// One way in which a run departs from first in, first out. A list of these is a whole schedule,
/// since whatever it does not mention takes the default.
package struct Constraint: Hashable, Sendable {
  package enum Effect: Hashable, Sendable {
    /// When the agent at the moment is about to go, this other agent goes first, once.
    case overtaken(by: StableID)
    /// The agent at the moment stays there until the step `until` has been picked, which took `passes`
    /// steps when it was recorded. With no such step, it lets that many go past.
    case held(until: Moment?, passes: Int)
    /// This task is cancelled at the moment.
    case cancels(StableID)
    /// The decision of this kind at the moment gets this pick.
    case answer(Decision.Kind, Int)
  }

  /// A hold gives way after this many more steps than it was recorded with. Otherwise one that no longer
  /// fits could keep an agent back for ever, beside a loop that waits for that agent.
  static let sparePasses: Int = 1_000

  package var moment: Moment
  package var effect: Effect

  package init(at moment: Moment, _ effect: Effect) {
    (self.moment, self.effect) = (moment, effect)
  }

  /// The index that a `choose` is given, if that is what this is about.
  var value: Int? {
    if case .answer(.value, let index) = effect { index } else { nil }
  }

  /// How many picks it forces.
  package var forcedCount: Int {
    if case .held(_, let passes) = effect { passes } else { 1 }
  }

  /// The same, but an agent that was passed over stays back for much longer.
  var holdingLonger: Constraint {
    switch effect {
    case .overtaken, .held:
      Constraint(at: moment, .held(until: nil, passes: forcedCount + Self.sparePasses))
    case .cancels, .answer: self
    }
  }

  /// The same for code in which an agent takes more or fewer steps to get here. With no `agent`, that
  /// goes for all of them.
  func shifted(jobs: Int32 = 0, visits: Int32 = 0, of agent: StableID? = nil) -> Constraint {
    let shift = { (moment: Moment) in
      guard agent == nil || agent == moment.agent else { return moment }
      var moment = moment
      // No `await` can come before an agent's first job.
      if moment.job > 0 { moment.job &+= jobs }
      if moment.visit > 0 { moment.visit &+= visits }
      return moment
    }
    if case .answer(let kind, _) = effect, kind.hasOrdinal { return self }
    guard case .held(let until, let passes) = effect else {
      return Constraint(at: shift(moment), effect)
    }
    return Constraint(at: shift(moment), .held(until: until.map(shift), passes: passes))
  }
}

extension [Constraint] {
  package var forcedCount: Int { reduce(0) { $0 + $1.forcedCount } }
}
