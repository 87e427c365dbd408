import Testing

/// What the traits of a test and of its suites come to.
@available(Stillwater 1, *)
struct TestMode {
  /// `nil` for an ordinary test.
  private(set) var timeline: (mode: Session.Mode, options: RunOptions)?
  private var wantsOwnProcess: Bool = false

  var wantsWorker: Bool { timeline != nil || wantsOwnProcess }

  /// The traits of a suite come before those of what is in it, so the nearest is the last.
  init(of test: Test) {
    for case let trait as SimulationTrait in test.traits {
      switch trait.kind {
      case .timeline(let mode, let options): timeline = (mode, options)
      case .real: timeline = nil
      case .ownProcess: wantsOwnProcess = true
      }
    }
  }
}
