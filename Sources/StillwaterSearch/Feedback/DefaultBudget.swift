/// Decides when a search with no `runs:` has done enough. It counts work and not time, so that it stops after
/// the same run on any machine. A unit of work is about a nanosecond in a debug build.
package struct DefaultBudget {
  package enum End: Sendable {
    /// More runs would only repeat earlier ones, or differ from them in nothing that is new in kind.
    case driedUp
    case spent
  }

  /// What any search may spend, and the runs that even the heaviest gets.
  private static let cap: (work: Int, runs: Int) = (6_000_000_000, 6)
  /// A search that sees no new ordering at all stops after this many runs.
  private static let leastRuns: Int = 200
  /// One whose orderings are new only in their details stops after this much work, within this range of runs.
  private static let ample: (work: Int, runs: ClosedRange<Int>) = (500_000_000, 500...5_000)
  /// Either way, it goes on until its last find is no later than this fraction of its way.
  private static let patience: Int = 4

  private var runs: Int = 0
  private var work: Int = 0
  private var runOfLastOrdering: Int = 0
  private var runOfLastFeature: Int = 0

  package init() {}

  /// Call it after each run. With no `feedback`, only the cap counts. A search that `hasLead` knows of
  /// something that it has yet to try or to reach, and so has not dried up.
  package mutating func spend(_ amount: Int, feedback: Feedback?, hasLead: Bool) -> End? {
    (runs, work) = (runs + 1, work + amount)
    if work >= Self.cap.work && runs >= Self.cap.runs { return .spent }
    guard let feedback else { return nil }
    if feedback.hasNewOrdering { runOfLastOrdering = runs }
    if feedback.hasNewFeature { runOfLastFeature = runs }
    guard !hasLead else { return nil }
    if runs >= max(Self.leastRuns, Self.patience * runOfLastOrdering) { return .driedUp }
    let hasHadAmple = runs >= (work >= Self.ample.work ? Self.ample.runs.lowerBound : Self.ample.runs.upperBound)
    return hasHadAmple && runs >= Self.patience / 2 * runOfLastFeature ? .driedUp : nil
  }
}
