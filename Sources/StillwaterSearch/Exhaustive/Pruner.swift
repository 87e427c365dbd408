/// Follows one run of an exhaustive search, and works out which other runs it calls for.
///
/// Two stretches that share nothing have the same effect in either order. So another agent needs trying at a
/// decision only if that reverses a conflict which the run has shown.
struct Pruner {
  private struct Decided {
    let agents: [StableID]
    let pick: Int
    let asleep: [Int]
    let subjectCount: Int
  }

  /// Whether the run is too large to be pruned, so that the search must go on without.
  private(set) var hasGivenUp: Bool = false
  /// Whether some ready agent was left untried.
  private(set) var hasPruned: Bool = false

  var hasSeenDeinitializer: Bool { reader.hasSeenDeinitializer }

  private static let widest: Int = 64

  private let trail: Trail
  private let ancestry: [Branch]
  private let usesSleepSets: Bool
  private var reader: StretchReader = StretchReader()
  private var sleepSet: SleepSet = SleepSet()
  private var decisions: [Int: Decided] = [:]
  /// How many stretches have had their chance to wake a sleeper.
  private var wakerCount: Int = 0
  /// Whether every option was asleep, so that the rest of this run has been seen.
  private var isRedundant: Bool = false

  init(of ancestry: [Branch], reading trail: Trail, usesSleepSets: Bool) {
    (self.ancestry, self.trail, self.usesSleepSets) = (ancestry, trail, usesSleepSets)
  }

  /// Returns the pick, which is that of `departure` if there is one, or `nil` if nothing more is to be learned.
  mutating func pick(_ decision: Decision, at position: Int, departing departure: Branch.Departure?)
    -> Int?
  {
    if decision.isAmongAgents && decision.count > Self.widest { hasGivenUp = true }
    // This also ends a loop that waits for a sleeper.
    if reader.stretches.count - reader.lastIdle > Reversals.limit { hasGivenUp = true }
    guard !isRedundant, !hasGivenUp else { return nil }
    reader.catchUp(with: trail)
    var pick = min(departure?.index ?? 0, decision.count - 1)
    if decision.isAmongAgents {
      for stretch in reader.stretches[wakerCount...] {
        sleepSet.wake(by: stretch, in: reader.subjects)
      }
      wakerCount = reader.stretches.count
      let agents = decision.options.map(\.id)
      let asleep = agents.indices.filter { sleepSet.contains(agents[$0]) }
      guard
        let first = departure == nil ? agents.indices.first(where: { !asleep.contains($0) }) : pick
      else {
        isRedundant = true
        return nil
      }
      pick = first
      let subjectCount = reader.subjects.origins.count
      decisions[position] = Decided(
        agents: agents, pick: pick, asleep: asleep, subjectCount: subjectCount)
      let sleepers =
        owner(of: position).forks[position]?.sleepers.prefix(departure?.sleeperCount ?? 0) ?? []
      // If the counts differ, so did the runs, as when the first has filled a cache.
      for sleeper in sleepers where sleeper.subjectCount == subjectCount {
        sleepSet.insert(sleeper, atEvent: trail.count)
      }
    } else if decision.kind == .cancellation || decision.kind == .drift {
      sleepSet = SleepSet()
    }
    reader.note(decision, at: position, pick: pick)
    return pick
  }

  /// Call it when the run has ended.
  mutating func plan(into agenda: inout Agenda) {
    if !isRedundant { reader.catchUp(with: trail) }
    let stretches = reader.stretches
    let ownPosition = ancestry[ancestry.count - 1].departure?.position ?? -1
    let firstOwn = stretches.lastIndex { $0.position ?? .max <= ownPosition } ?? 0
    if stretches[firstOwn].position == ownPosition, let sleeper = sleeper(at: ownPosition) {
      owner(of: ownPosition).forks[ownPosition]?.sleepers.append(sleeper)
    }
    // What follows a departure can change what an earlier stretch is known to have used, so all are looked at.
    for busy in stretches.split(whereSeparator: { $0.agent == nil }) where busy.endIndex > firstOwn
    {
      if busy.count > Reversals.limit || trail.isFull { hasGivenUp = true }
      guard !hasGivenUp else { return }
      for reversal in Reversals(among: busy).found { plan(reversal, into: &agenda) }
    }
    hasPruned = decisions.contains { owner(of: $0).forks[$0]?.settled.count ?? 1 < $1.agents.count }
  }

  private func plan(_ reversal: Reversals.Reversal, into agenda: inout Agenda) {
    let position = reversal.position
    guard let decided = decisions[position] else { return }
    let branch = owner(of: position)
    var fork =
      branch.forks[position]
      ?? Branch.Fork(
        settled: Set(decided.asleep + [decided.pick]),
        sleepers: sleeper(at: position).map { [$0] } ?? [])
    let candidates = reversal.agents.compactMap(decided.agents.firstIndex)
    guard !candidates.contains(where: fork.settled.contains),
      reversal.isNeeded || !candidates.isEmpty
    else { return }
    // If none of them was ready, something that was not seen made it so, and any agent may lead there.
    for index in candidates.first.map({ [$0] }) ?? Array(decided.agents.indices)
    where fork.settled.insert(index).inserted {
      agenda.add(
        Branch.Departure(position: position, index: index, width: decided.agents.count),
        from: branch)
    }
    branch.forks[position] = fork
  }

  private func sleeper(at position: Int) -> SleepSet.Sleeper? {
    guard usesSleepSets, let decided = decisions[position],
      let stretch = reader.stretches.first(where: { $0.position == position })
    else { return nil }
    return SleepSet.Sleeper(
      after: stretch, subjectCount: decided.subjectCount, subjects: reader.subjects)
  }

  private func owner(of position: Int) -> Branch {
    ancestry.last { $0.start <= position } ?? ancestry[0]
  }
}
