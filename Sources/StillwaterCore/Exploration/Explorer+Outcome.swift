import StillwaterRuntime

@available(Stillwater 1, *)
extension Explorer {
  /// What a search found, and how much it covered.
  public struct Outcome: Sendable, CustomStringConvertible {
    /// Every failure of the failing run, in order.
    package var failures: [Simulation.Failure] = []
    package var coverage: Coverage = Coverage(.sampled)
    /// The runs searched, the failing one included. Runs spent reducing it do not count.
    public internal(set) var runs: Int = 0
    /// How many really different runs it saw. Two that differ only in the order of steps which share nothing
    /// count as one. Above 16,384, this is an estimate.
    public internal(set) var orderings: Int = 0

    /// That of a body which joined the run of its test.
    package static let ofJoinedRun: Outcome = Outcome(runs: 1, orderings: 1)

    /// The failure, if any run failed.
    public var failure: Simulation.Failure? { failures.first }

    /// Whether every schedule was run, of those that `description` names. If not, a pass is no proof.
    public var isExhaustive: Bool { coverage.extent == .complete }

    /// The failure's report, or a sentence that says how much of a proof the pass is.
    public var description: String {
      failure?.description ?? "Passed \(counted(runs, "run"))\(coverage.verdict)"
    }
  }
}
