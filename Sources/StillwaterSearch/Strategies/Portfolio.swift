/// Shares a search's runs out among tactics, since no one of them wins everywhere.
///
/// Each is tried once, and from then on drawn in proportion to what it has lately found for its work.
struct Portfolio {
  private struct Entry {
    let tactic: Tactic
    var runCount: Int = 0
    /// Moving averages: the share of its runs that had a new feature, and their work.
    var yield: Double = 0
    var work: Double = 0
  }

  /// The weight of a tactic that finds nothing, where one that always does has one more.
  private static let floor: Double = 0.1
  /// The weight of the last run in the averages.
  private static let recency: Double = 0.2
  /// A run with this many steps and points must be doing the same things over and over.
  private static let stressLength: Int = 20_000

  private let sharing: Sharing?
  private let feedback: Feedback?
  private var entries: [Entry]
  private var current: Int = 0
  private var runCount: Int = 0

  init(only tactic: Tactic) {
    (sharing, feedback, entries) = (nil, nil, [Entry(tactic: tactic)])
  }

  /// Without `sharing`, the search switches only at suspensions.
  init(sharing: Sharing?, feedback: Feedback?) {
    (self.sharing, self.feedback) = (sharing, feedback)
    var tactics = [
      Tactic(method: RandomWalk(), reach: sharing == nil ? .steps : .somePoints),
      Tactic(method: PileUp()),
      Tactic(method: PCT(depth: 3)),
    ]
    if let sharing {
      let focus = { (method: any SamplingMethod, followsFind: Bool) in
        Tactic(
          method: Focus(method, on: sharing), reach: .allPoints, aim: .topic,
          followsFind: followsFind)
      }
      tactics.append(Tactic(method: Wedge(sharing), reach: .allPoints, aim: .conflict))
      tactics.append(Tactic(method: POS(), reach: .allPoints, aim: .repetition))
      tactics += [focus(POS(), false), focus(RandomWalk(), false), focus(POS(), true)]
    } else {
      tactics += [
        Tactic(method: POS()), Tactic(method: POS(), followsFind: true), Tactic(method: Meeting()),
      ]
    }
    entries = tactics.map { Entry(tactic: $0) }
  }

  mutating func next(using generator: inout Generator) -> Tactic {
    runCount += 1
    current = entries.count == 1 ? 0 : lead ?? untried ?? draw(using: &generator)
    return entries[current].tactic
  }

  /// Call it when the run of the last tactic has ended, and the feedback has learned from it.
  mutating func noteResult() {
    let weight = entries[current].runCount == 0 ? 1 : Self.recency
    entries[current].runCount += 1
    guard let feedback else { return }
    entries[current].yield += weight * ((feedback.hasNewFeature ? 1 : 0) - entries[current].yield)
    entries[current].work += weight * (Double(feedback.work) - entries[current].work)
  }

  /// Two runs in three go to whatever looks suspect and has not been aimed at.
  private var lead: Int? {
    if runCount == 1 && isStressTest { return entries.firstIndex { $0.tactic.aim == .repetition } }
    guard let sharing, runCount % 3 != 0 else { return nil }
    let prefersConflict = runCount % 3 == 1 || !sharing.topics.hasUntried
    if sharing.hasUntriedSuspect && prefersConflict {
      return entries.firstIndex { $0.tactic.aim == .conflict }
    }
    return sharing.topics.hasUntried ? entries.firstIndex { $0.tactic.aim == .topic } : nil
  }

  private var untried: Int? { entries.firstIndex { $0.runCount == 0 && isUsable($0.tactic) } }

  private func draw(using generator: inout Generator) -> Int {
    let weights = entries.map {
      isUsable($0.tactic) ? (Self.floor + $0.yield) / max(1, $0.work).squareRoot() : 0
    }
    return generator.index(weightedBy: weights) ?? 0
  }

  private func isUsable(_ tactic: Tactic) -> Bool {
    if tactic.followsFind && feedback?.finds.isEmpty != false { return false }
    return switch tactic.aim {
    case .nothing, .topic: true
    case .conflict: sharing?.hasConflicts == true
    case .repetition: isStressTest
    }
  }

  private var isStressTest: Bool { feedback?.firstLength ?? 0 >= Self.stressLength }
}
