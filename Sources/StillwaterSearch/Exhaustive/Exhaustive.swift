/// Runs every schedule that can differ in its effect, in order of how often it departs from first in, first out.
///
/// The idea is delay bounding (Emmi, Qadeer and Rakamarić, 2011), except that any other pick counts as one
/// departure. When a run shows that another point matters, or that its events do not tell all, there are new
/// schedules among the old, and the search begins again. `docs/architecture.md` argues why a search that ends
/// has missed nothing.
package final class Exhaustive: SearchStrategy {
  /// What was known when the search last began.
  private struct Basis: Equatable {
    let pointCount: Int
    let prunes: Bool
    let usesSleepSets: Bool
  }

  /// Pruning takes steps that were not seen to share anything for independent. These runs in a random
  /// order follow it, in case they share something that left no trace at all.
  private static let crossCheckCount: Int = 10

  package let attention: Attention
  /// Whether every schedule has been run. Only the cross-checks may be left.
  package private(set) var hasRunAll: Bool = false
  /// Whether the bound kept any schedule from running.
  package private(set) var wasCutByBound: Bool = false
  /// Whether the program offered different options when given the same picks.
  package private(set) var sawNondeterminism: Bool = false

  private let bound: Int?
  private let shard: Shard
  private let sharing: Sharing?
  private var basis: Basis?
  /// A release that is not the last makes no event, so what a sleeper did before says too little once that matters.
  private var usesSleepSets: Bool = true
  private var isTooLargeToPrune: Bool = false
  private var hasPruned: Bool = false
  private var agenda: Agenda = Agenda()
  private var rootChildCount: Int = 0
  private var crossChecks: Int = 0
  private var generator: Generator = Generator(seed: 0)

  private var branch: Branch = Branch()
  /// Those that the run has yet to come to, the next one last.
  private var departures: [Branch.Departure] = []
  /// How many decisions the run has had.
  private var position: Int = 0
  private var pruner: Pruner?

  /// Without `sharing`, the search switches only at suspensions, and runs every order of steps.
  package init(bound: Int?, shard: Shard = .whole, sharing: Sharing? = nil) {
    (self.bound, self.shard, self.sharing) = (bound, shard, sharing)
    attention = sharing?.offersPoints == true ? .shared : .none
  }

  /// With a bound or among shards, the run that stands in for a pruned one might never be made.
  private var prunes: Bool {
    bound == nil && shard == .whole && sharing?.blindSpots.isEmpty == true && !isTooLargeToPrune
  }

  package func beginRun() -> Bool {
    (position, pruner) = (0, nil)
    let known = Basis(
      pointCount: sharing?.pointCount ?? 0, prunes: prunes, usesSleepSets: usesSleepSets)
    if basis != known {
      (basis, branch, agenda, departures) = (known, Branch(), Agenda(), [])
      (rootChildCount, crossChecks) = (0, 0)
      (hasRunAll, hasPruned, wasCutByBound, sawNondeterminism) = (false, false, false, false)
      return true
    }
    hasRunAll = !prepareNextBranch()
    crossChecks += hasRunAll ? 1 : 0
    return !hasRunAll || (hasPruned && crossChecks <= Self.crossCheckCount)
  }

  package func pick(_ decision: Decision) -> Int {
    // Holding an agent back while timers fire is among the other decisions already.
    if decision.kind == .pause { return 0 }
    if hasRunAll { return decision.isAmongAgents ? generator.next(below: decision.count) : 0 }
    defer { position += 1 }
    let departure = departures.last?.position == position ? departures.popLast() : nil
    if let departure, departure.width != decision.count { sawNondeterminism = true }
    let given = min(departure?.index ?? 0, decision.count - 1)
    makePrunerIfNeeded()
    guard pruner != nil else {
      noteOwn(decision, width: decision.count)
      return given
    }
    guard let pick = pruner?.pick(decision, at: position, departing: departure) else {
      return given
    }
    noteOwn(decision, width: decision.isAmongAgents ? 1 : decision.count)
    return pick
  }

  package func endRun() {
    guard !hasRunAll else { return }
    if !departures.isEmpty { sawNondeterminism = true }
    pruner?.plan(into: &agenda)
    if pruner?.hasGivenUp == true { isTooLargeToPrune = true }
    if pruner?.hasSeenDeinitializer == true { usesSleepSets = false }
    if pruner?.hasPruned == true { hasPruned = true }
    guard branch.widths.contains(where: { $0 > 1 }) else {
      branch.widths = []
      return
    }
    if branch.departureCount == bound {
      wasCutByBound = true
    } else {
      agenda.add(nil, from: branch)
    }
  }

  private func makePrunerIfNeeded() {
    guard position == 0, prunes, let trail = sharing?.trail else { return }
    pruner = Pruner(of: branch.ancestry, reading: trail, usesSleepSets: usesSleepSets)
  }

  private func noteOwn(_ decision: Decision, width: Int) {
    guard position >= branch.start else { return }
    branch.widths.append(Int32(clamping: width))
    let isLearned = decision.point.map { $0.kind != .signal } == true
    if isLearned && branch.parent == nil && shard != .whole { branch.learned.insert(position) }
  }

  private func prepareNextBranch() -> Bool {
    while case (let parent, var departure)? = agenda.next() {
      // Shards deal out the root's subtrees. But they may not all have learned the same points.
      if parent.parent == nil && !parent.learned.contains(departure.position) {
        rootChildCount += 1
        guard (rootChildCount - 1) % shard.count == shard.index else { continue }
      }
      departure.sleeperCount = parent.forks[departure.position]?.sleepers.count ?? 0
      branch = Branch(from: parent, by: departure)
      departures = branch.ancestry.compactMap(\.departure).reversed()
      return true
    }
    return false
  }
}
