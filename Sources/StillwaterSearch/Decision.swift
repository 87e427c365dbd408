/// A step that may go next, as a strategy sees it.
package struct Option {
  /// The task or queue that the step belongs to, numbered by first appearance.
  package var agent: Int
  /// The agent that created this one, or zero.
  package var parent: Int
  /// The step's own number, unique in its run.
  package var step: Int
  /// What the step is about to use, if it names a resource.
  package var footprint: Footprint?

  package init(agent: Int, parent: Int, step: Int, footprint: Footprint? = nil) {
    self.agent = agent
    self.parent = parent
    self.step = step
    self.footprint = footprint
  }
}

/// A view of the scheduler's own list, which is valid for one decision.
package typealias Options = UnsafeBufferPointer<Option>

/// A point at which a run can go on in more than one way. Pick zero is always the default.
package struct Decision {
  package enum Kind {
    /// Which ready step goes next. The default is the one that has waited longest.
    case step
    /// Which of several values the test gets.
    case value
    /// Whether a task is cancelled now (pick one) or not yet.
    case cancellation
  }

  package var kind: Kind
  package var count: Int
  /// The ready steps, or the one task that may be cancelled. Empty for a value.
  package var options: Options
  /// How many decisions the run has made before this one.
  package var position: Int
  /// A hash of everything that was on offer so far, and of who was picked.
  package var fingerprint: UInt64

  /// The agent behind a pick, or zero for a value.
  package func agent(at pick: Int) -> Int {
    kind == .step ? options[pick].agent : options.first?.agent ?? 0
  }

  /// What a token stores beside a pick, so that a replay can tell whether it still fits.
  package func check(for pick: Int) -> Int {
    let hash: UInt64 = Generator.mix(fingerprint &+ UInt64(agent(at: pick)))
    return Int(hash & UInt64(Choice.checkMask))
  }
}
