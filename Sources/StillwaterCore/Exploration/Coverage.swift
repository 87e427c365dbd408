import StillwaterRuntime
import StillwaterSearch

/// How much of a proof a search that passed is.
@available(Stillwater 1, *)
package struct Coverage: Sendable {
  package enum Extent: Equatable, Sendable {
    case complete
    case completeToBound(Int)
    /// One shard's part of an exhaustive search.
    case completeShard
    case sampled
    /// A search with the default budget, whose runs had stopped showing anything new.
    case driedUp
    /// An exhaustive search that ran all that it could tell apart, of a test with a blind spot.
    case partlyBlind
    /// An exhaustive search that had more schedules than runs.
    case outOfRuns
    /// An exhaustive search of a body that does not repeat itself.
    case unrepeatable
    /// An exhaustive search that had too many blocked steps to switch at every point.
    case tooManyBlocked
    /// An exhaustive search that lost track of some points, or had to give them up.
    case pointsLeftOut
    case cancelled
    /// The runs have filled the heap, in a process that cannot be replaced.
    case outOfMemory
    /// The replay of a token that did not find its failure again.
    case replayed
    /// The same, but a schedule that it tried failed in another way.
    case replayedBesideOtherFailure
    /// The search has fewer runs or schedules than shards, and none fell to this one.
    case emptyShard
  }

  package private(set) var extent: Extent
  /// What the search could not see or did not get to, which a passing test prints.
  package internal(set) var notes: [String] = []
  package internal(set) var warnings: [String] = []
  /// Whether a longer search would still see new orderings.
  package private(set) var hasMore: Bool = false

  private var isInsideSteps: Bool = false
  private var hasDrawnRandomness: Bool = false
  private var sharingCaveats: [String] = []

  /// See `RunSettings.caveats`.
  private let waitCaveats: [String]

  init(_ extent: Extent, of settings: RunSettings? = nil) {
    (self.extent, waitCaveats) = (extent, settings?.caveats ?? [])
  }

  init(of runs: RunSeries, endedBy end: Allowance.End?, plan: SearchPlan, settings: RunSettings) {
    self.init(.sampled, of: settings)
    (isInsideSteps, hasDrawnRandomness) = (plan.recipe.isInsideSteps, runs.hasDrawnRandomness)
    if runs.sharing?.hasLostTrack == true {
      sharingCaveats.append("A run used locks and variables too often for all to be watched.")
    }
    if runs.sharing?.hasBannedPoints == true {
      sharingCaveats.append(
        "It gave up some points, where a switch left a loop waiting for an atomic.")
    }
    extent = extent(of: runs, endedBy: end, plan)
    hasMore = end == .capped || end == .timeIsUp || end == .driedUp(hasNewOrderings: true)
    guard end == .capped, !plan.recipe.isExhaustive, settings.adoption == nil else { return }
    notes = [
      """
      The search stopped at the limit of its default budget, after \(counted(runs.count, "run")), and had more to \
      try. Pass `runs:` or `for:` to go on.
      """
    ]
  }

  /// Whether the pass means less than its test would take it to, so that it must come with a warning.
  package var fallsShort: Bool {
    [
      .emptyShard, .outOfRuns, .unrepeatable, .tooManyBlocked, .pointsLeftOut,
      .replayedBesideOtherFailure, .outOfMemory,
    ].contains(extent) || !waitCaveats.isEmpty || !warnings.isEmpty
  }

  /// What follows `Passed 12 runs`.
  var verdict: String {
    let verdict: String =
      switch extent {
      case .complete: ". The search is complete: every schedule was run. \(granularity)"
      case .completeToBound(let bound):
        ". The search is complete up to a bound of \(counted(bound, "forced choice")). \(granularity)"
      case .completeShard: ". The search is complete for this shard. \(granularity)"
      case .sampled: ". The schedules were sampled, so this is no proof."
      case .driedUp:
        ". The schedules were sampled until they showed nothing new, so this is no proof."
      case .partlyBlind:
        ", which is every schedule that the search can tell apart. That is no proof."
      case .outOfRuns:
        ", but the exhaustive search ran out of runs. Raise `runs:` or `for:`, or pass a `bound:`."
          + (isInsideSteps ? " `switching: .atSuspensions` has fewer schedules." : "")
      case .unrepeatable:
        ", but the search is not exhaustive: the same schedule gave different runs."
      case .tooManyBlocked:
        ", but the search is not exhaustive: too many steps were blocked at once."
      case .pointsLeftOut: ", but the search is not exhaustive."
      case .emptyShard:
        ", so this shard has checked nothing. Raise `runs:`, or use fewer shards in STILLWATER_SHARD."
      case .replayed: ". The token's failure was not found again."
      case .replayedBesideOtherFailure:
        ". The token's failure was not found again, but another was. Search without the token to see it."
      case .outOfMemory:
        """
        , and stopped there, since they had taken a gigabyte. What a run puts in a static is never freed. A \
        sampling search of a whole test has no such limit.
        """
      case .cancelled: " before the search was cancelled."
      }
    let sentences: [[String?]] = [
      [verdict], warnings, notes, sharingCaveats, waitCaveats,
      isInsideSteps ? Visibility.caveats : [], [CaptureSetup.uncontrolledWork],
    ]
    return sentences.joined().compactMap(\.self).joined(separator: " ")
  }

  private var granularity: String {
    let kinds = "suspensions, blocking calls, locks, weak references"
    let points =
      if !isInsideSteps {
        "It could switch only at suspensions and blocking calls, not at locks or variables."
      } else if Visibility.isInstrumented {
        "It could switch at \(kinds), atomics and shared memory. Weak memory is not modelled."
      } else {
        """
        It could switch at \(kinds) and shared variables, but not at atomics, unsafe pointers, key paths or in C.
        """
      }
    let randomness: String? = hasDrawnRandomness ? "Random values were not searched." : nil
    return [points, CaptureSetup.coverageCaveat, randomness].compactMap(\.self).joined(
      separator: " ")
  }

  private func extent(of runs: RunSeries, endedBy end: Allowance.End?, _ plan: SearchPlan) -> Extent
  {
    if runs.count == 0 { return .emptyShard }
    if end == .outOfMemory { return .outOfMemory }
    let hasRunAll = (runs.strategy as? Exhaustive)?.hasRunAll ?? !runs.hadAlternatives
    guard hasRunAll else {
      if case .driedUp = end, !plan.recipe.isExhaustive { return .driedUp }
      return plan.recipe.isExhaustive ? .outOfRuns : .sampled
    }
    if runs.hasSkippedYield { return .tooManyBlocked }
    guard let exhaustive = runs.strategy as? Exhaustive else { return .complete }
    if exhaustive.sawNondeterminism { return .unrepeatable }
    if !sharingCaveats.isEmpty { return .pointsLeftOut }
    // What the build hides is inside steps, and with one agent nothing is shared.
    let blindSpots = runs.sharing?.blindSpots.subtracting(isInsideSteps ? [] : .build) ?? []
    if runs.hadAlternatives && !blindSpots.isEmpty { return .partlyBlind }
    if plan.recipe.shard != .whole { return .completeShard }
    guard exhaustive.wasCutByBound, case .exhaustive(let bound?) = plan.recipe.method else {
      return .complete
    }
    return .completeToBound(bound)
  }
}
