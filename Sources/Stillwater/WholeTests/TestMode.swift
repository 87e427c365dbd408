import Testing

/// What the traits of a test and of its suites come to.
@available(Stillwater 1, *)
struct TestMode {
  private(set) var ownTimeline: (mode: Session.Mode, options: RunOptions)?
  private(set) var isReal: Bool = false
  private(set) var wantsOwnProcess: Bool = false

  /// `nil` for an ordinary test.
  var timeline: (mode: Session.Mode, options: RunOptions)? {
    ownTimeline ?? Placement.adoptedTimeline
  }
  var wantsWorker: Bool { ownTimeline != nil || wantsOwnProcess }

  /// The traits of a suite come before those of what is in it, so the nearest is the last.
  init(of test: Test) {
    for case let trait as SimulationTrait in test.traits {
      switch trait.kind {
      case .timeline(let mode, let options): (ownTimeline, isReal) = ((mode, options), false)
      case .real: (ownTimeline, isReal) = (nil, true)
      case .ownProcess: wantsOwnProcess = true
      case .adopted: break
      }
    }
  }
}
