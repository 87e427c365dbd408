/// What a run did between two decisions, as far as an exhaustive search may skip schedules for it.
struct Stretch {
  /// The one shared lock or variable that was used. It is `nil` if there were more, or if code ran that
  /// could have used anything.
  private(set) var footprint: Footprint?
  /// Whether the step that the first decision let go did nothing whose order is seen to matter.
  private(set) var isQuiet: Bool = false

  /// Reads the events from `start` on. Without all of them, the stretch conflicts with everything.
  init(in trail: Trail?, from start: Int) {
    guard let trail, !trail.isFull else { return }
    var (mayUseAnything, hasStepEnded) = (false, false)
    isQuiet = true
    for event in trail.events.dropFirst(start) {
      switch event {
      case .use(_, _, _, let used?), .unlock(_, let used?):
        if footprint != nil && footprint != used { mayUseAnything = true }
        footprint = used
      case .joinLine, .receive, .effect(isOrdered: true):
        (mayUseAnything, isQuiet) = (true, isQuiet && hasStepEnded)
      case .endStep: (mayUseAnything, hasStepEnded) = (true, true)
      // The start of a step stands for all that cannot be seen in it, such as atomics.
      case .run(_, _, isFromPoint: false), .leaveLane, .effect, .unknownUse: mayUseAnything = true
      case .use(_, _, let point, nil) where point.kind == .cancellationCheck: mayUseAnything = true
      default: break
      }
    }
    if mayUseAnything { footprint = nil }
  }
}
