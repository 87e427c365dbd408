/// Decides when a search with no `runs:` has done enough. It counts work and not time, so that it stops after
/// the same run on any machine. A unit of work is about a nanosecond in a debug build.
package struct DefaultBudget {
  package enum End: Sendable {
    /// More runs would only repeat earlier ones.
    case driedUp
    /// They would differ from those in nothing that is new in kind.
    case ample
    case spent
  }

  /// What any search may spend, and the runs that even the heaviest gets.
  private static let cap: (work: Int, runs: Int) = (6_000_000_000, 6)
  /// A search that sees no new ordering stops after this many runs, or this many times as many as found the last.
  private static let patience: (runs: Int, factor: Int) = (200, 4)
  /// Most programs have orderings without end, which differ only in their details. Such a search has had enough when
  /// its runs times its work reach this, and the last fifth of its runs have had no new feature. So a run that is four
  /// times as long is made half as often.
  private static let ample: Int = 1_000_000_000_000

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
    if runs >= max(Self.patience.runs, Self.patience.factor * runOfLastOrdering) { return .driedUp }
    return runs * work >= Self.ample && 4 * runs >= 5 * runOfLastFeature ? .ample : nil
  }
}
