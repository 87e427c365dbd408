import StillwaterRuntime
import StillwaterSearch

@available(Stillwater 1, *)
extension Explorer {
  /// What a search found, and how much it covered.
  public struct Outcome: Sendable, CustomStringConvertible {
    package enum Coverage: Equatable, Sendable {
      case complete
      case completeToBound(Int)
      /// One shard's part of an exhaustive search.
      case completeShard
      case sampled
      /// An exhaustive search that had more schedules than runs.
      case outOfRuns
      /// An exhaustive search of a body that does not repeat itself.
      case unrepeatable
      /// An exhaustive search that had too many blocked steps to switch at every blocking call.
      case tooManyBlocked
      case cancelled

      /// Whether the search was meant to be exhaustive, and was not.
      package var fallsShort: Bool { [.outOfRuns, .unrepeatable, .tooManyBlocked].contains(self) }
    }

    /// Every failure of the failing run, in order.
    package var failures: [Simulation.Failure] = []
    package var coverage: Coverage = .sampled
    /// The last run that was searched, as it was before any reducing.
    package var lastRun: RunSummary?

    /// The runs searched, the failing one included. Runs spent reducing it do not count.
    public internal(set) var runs: Int = 0

    /// The failure, if any run failed.
    public var failure: Simulation.Failure? { failures.first }

    /// Whether every schedule was run. If not, a pass is no proof.
    public var isExhaustive: Bool { coverage == .complete }

    /// The failure's report, or a sentence that says how much of a proof the pass is.
    public var description: String {
      if let failure { return failure.description }
      let passed: String = "Passed \(counted(runs, "run"))"
      return switch coverage {
      case .complete:
        ["\(passed). The search is complete: every schedule was run.", CaptureSetup.coverageCaveat]
          .compactMap(\.self).joined(separator: " ")
      case .completeToBound(let bound):
        "\(passed). The search is complete up to a bound of \(counted(bound, "forced choice"))."
      case .completeShard: "\(passed). The search is complete for this shard."
      case .sampled: "\(passed). The schedules were sampled, so this is no proof."
      case .outOfRuns:
        "\(passed), but the exhaustive search ran out of runs. Raise `runs:`, or pass a `bound:`."
      case .unrepeatable:
        "\(passed), but the search is not exhaustive: the same schedule gave different runs."
      case .tooManyBlocked:
        "\(passed), but the search is not exhaustive: too many steps were blocked at once."
      case .cancelled: "\(passed) before the search was cancelled."
      }
    }
  }
}
