import StillwaterSearch

/// Puts a run's decisions to its strategy.
struct Decider {
  /// What has been used since the last decision.
  private enum Usage {
    case nothing
    case only(Footprint)
    case anything
  }

  private(set) var chooser: Chooser
  /// Whether a pick has gone against the default since the last step began.
  var wasForced: Bool = false
  /// Whether the strategy has said that the run no longer fits its schedule. Picks are zero then.
  private(set) var hasDiverged: Bool = false
  private(set) var newestResource: ResourceID = 0

  /// Whether the step that the last decision let go has had no effect, and whether it has ended.
  private var lastStep: (isQuiet: Bool, hasEnded: Bool) = (false, true)
  private var cancellable: [any CancellableWork] = []
  private var usage: Usage = .anything

  init(strategy: any SearchStrategy, version: Token.Version) {
    chooser = Chooser(strategy: strategy, version: version)
  }

  var mayCancel: Bool { !cancellable.isEmpty }

  func mayCancel(_ agent: Agent) -> Bool {
    cancellable.contains { $0.agent === agent }
  }

  mutating func allowCancelling(_ work: any CancellableWork) {
    cancellable.removeAll { $0 === work }
    cancellable.append(work)
  }

  mutating func fallBackToDefaults() {
    chooser = Chooser(strategy: Replay(), version: chooser.version)
    (hasDiverged, cancellable) = (false, [])
  }

  mutating func newResourceID() -> ResourceID {
    newestResource += 1
    return newestResource
  }

  /// `nil` stands for code that could have used anything.
  mutating func noteUse(of footprint: Footprint?) {
    switch (usage, footprint) {
    case (.nothing, let footprint?): usage = .only(footprint)
    case (.only(let known), let footprint?) where known == footprint: break
    default: usage = .anything
    }
  }

  mutating func noteEffect() {
    usage = .anything
    if !lastStep.hasEnded { lastStep.isQuiet = false }
  }

  mutating func noteEndOfStep() {
    lastStep.hasEnded = true
  }

  /// One decision for each task that may still be cancelled, until one is.
  mutating func pickCancellation(at moment: StableID, point: Point?) -> (any CancellableWork)? {
    cancellable.removeAll(where: \.isFinished)
    for (index, target) in cancellable.enumerated() where !hasDiverged {
      let pick: Int = withUnsafePointer(to: Option(target.agent)) { option in
        let options: Options = Options(start: option, count: 1)
        return ask(.cancellation, 2, options, at: moment.followed(by: option.pointee.id), point)
      }
      if pick == 1 { return cancellable.remove(at: index) }
    }
    return nil
  }

  /// With a point, the first option is the agent that is at it.
  mutating func pickAgent(from options: Options, at moment: StableID, point: Point? = nil) -> Int {
    ask(point == nil ? .step : .interruption, options.count, options, at: moment, point)
  }

  /// Whether an agent of higher priority gets to an actor before one that was admitted earlier.
  mutating func pickOvertaking(at moment: StableID) -> Bool {
    ask(.value, 2, at: moment) == 1
  }

  mutating func pickDrift(at moment: StableID, point: Point?) -> Bool {
    ask(.drift, 2, at: moment, point) == 1
  }

  /// A value has a row of its own in a trace, so it does not make the next step a forced one.
  mutating func pickValue(count: Int, at moment: StableID) -> Int {
    let wasForced: Bool = wasForced
    defer { self.wasForced = wasForced }
    return ask(.value, count, at: moment)
  }

  private mutating func ask(
    _ kind: Decision.Kind, _ count: Int, _ options: Options = Options(start: nil, count: 0),
    at moment: StableID, _ point: Point? = nil
  ) -> Int {
    var decision: Decision = Decision(kind, count: count, options: options, at: moment)
    (decision.point, decision.newestResource) = (point, newestResource)
    if case .only(let footprint) = usage { decision.lastFootprint = footprint }
    decision.wasLastStepQuiet = lastStep.isQuiet
    (usage, lastStep) = (.nothing, (true, false))
    let pick: Int? = chooser.pick(&decision)
    if pick == nil { hasDiverged = true }
    if pick != 0 { wasForced = true }
    return pick ?? 0
  }
}
