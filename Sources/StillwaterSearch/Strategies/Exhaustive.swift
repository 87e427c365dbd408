/// Runs every schedule once, in order of how often it departs from first in, first out.
///
/// The idea is delay bounding (Emmi, Qadeer and Rakamarić, 2011), except that any other pick counts
/// as one departure. The search is breadth-first, so nothing is run twice. But when a run shows that
/// another point matters, there are new schedules among the old, and the search begins again.
/// `docs/architecture.md` argues why a search that ends has missed nothing.
package final class Exhaustive: SearchStrategy {
  private struct Pick {
    let position: Int
    let index: Int
    /// How many options there were, to tell whether another run has gone the same way.
    let width: Int
  }

  /// What is kept about a decision besides its width, where there is anything.
  private struct Detail {
    var sleepSet: SleepSet = SleepSet()
    /// The options that were asleep. The run took the first of the others.
    var asleep: [Int] = []
    /// Whether the decision is there only because of what this search has learned.
    var isLearned: Bool = false
    /// Whether it is just after a signal, and nothing that is seen to matter followed in that step.
    var isQuiet: Bool = false
  }

  /// A run. Its children each add one departure, at a decision after its own last.
  private struct Node {
    var picks: [Pick] = []
    var departureCount: Int = 0
    var hasQuietDeparture: Bool = false
    /// The decisions from `start` on, by position.
    var start: Int = 0
    var widths: [Int32] = []
    var details: [Int: Detail] = [:]
    /// The decision that the next child departs at, and how many have departed there.
    var offset: Int = 0
    var childCount: Int = 0
  }

  /// An interruption at a quiet decision can matter only to code that is not seen, such as an atomic.
  /// Each multiplies the schedules, so it is tried only in those with at most this many departures.
  private static let mostDeparturesIfQuiet: Int = 4

  package let attention: Attention
  /// Whether the bound kept any schedule from running.
  package private(set) var wasCutByBound: Bool = false
  /// Whether the program offered different options when given the same picks.
  package private(set) var sawNondeterminism: Bool = false

  private let bound: Int?
  private let shard: Shard
  private let sharing: Sharing?
  /// How many points were known when the search last began.
  private var knownPointCount: Int = -1
  private var level: [Node] = []
  private var nextLevel: [Node] = []
  private var rootChildCount: Int = 0

  private var run: Node = Node()
  /// How many decisions the run has had, and how many events there were at the last of them.
  private var position: Int = 0
  private var eventCount: Int = 0
  private var picksMade: Int = 0
  private var sleepSet: SleepSet = SleepSet()
  /// The agent that was picked last, until the next decision tells what it did.
  private var lastPicked: (agent: StableID, newestResource: ResourceID)?
  private var wasLastAtSignal: Bool = false
  /// Whether every option was asleep, so that the rest of this run has been seen.
  private var isRedundant: Bool = false

  /// Without `sharing`, the search switches only at suspensions.
  package init(bound: Int?, shard: Shard = .whole, sharing: Sharing? = nil) {
    (self.bound, self.shard, self.sharing) = (bound, shard, sharing)
    attention = sharing == nil ? .none : .shared
  }

  package func beginRun() -> Bool {
    (picksMade, lastPicked, isRedundant) = (0, nil, false)
    (wasLastAtSignal, position, eventCount) = (false, 0, 0)
    guard knownPointCount != sharing?.pointCount ?? 0 else { return prepareChild() }
    knownPointCount = sharing?.pointCount ?? 0
    (run, level, nextLevel, sleepSet) = (Node(), [], [], SleepSet())
    (rootChildCount, wasCutByBound, sawNondeterminism) = (0, false, false)
    return true
  }

  package func pick(_ decision: Decision) -> Int {
    if isRedundant { return 0 }
    defer { (position, eventCount) = (position + 1, sharing?.trail?.events.count ?? 0) }
    if position >= run.start { noteWhatWasDone() }
    let index = position < run.start ? follow(decision) : explore(decision)
    // With a bound, the run that a sleeper would repeat may be one that the bound cuts off.
    let maySleep = decision.isAmongAgents && bound == nil
    lastPicked = maySleep ? (decision.options[index].id, decision.newestResource) : nil
    wasLastAtSignal = maySleep && index == 0 && decision.point?.kind == .signal
    return index
  }

  package func endRun() {
    if picksMade < run.picks.count { sawNondeterminism = true }
    let isLast = run.hasQuietDeparture && run.departureCount == Self.mostDeparturesIfQuiet
    guard !run.widths.isEmpty, !isLast else { return }
    if run.departureCount == bound { wasCutByBound = true } else { nextLevel.append(run) }
  }

  private func follow(_ decision: Decision) -> Int {
    let pick = run.picks[picksMade]
    guard pick.position == position else { return 0 }
    picksMade += 1
    if pick.width != decision.count { sawNondeterminism = true }
    return min(pick.index, decision.count - 1)
  }

  private func explore(_ decision: Decision) -> Int {
    if !decision.isAmongAgents { sleepSet = SleepSet() }
    var detail = Detail(sleepSet: sleepSet)
    detail.isLearned = run.departureCount == 0 && decision.point.map { $0.kind != .signal } == true
    if !sleepSet.isEmpty {
      detail.asleep = decision.options.indices.filter { sleepSet.contains(decision.options[$0]) }
    }
    guard let index = (0..<decision.count).first(where: { !detail.asleep.contains($0) }) else {
      isRedundant = true
      return 0
    }
    run.widths.append(Int32(clamping: decision.count))
    if detail.isLearned || !sleepSet.isEmpty { run.details[position] = detail }
    if index > 0 {
      run.picks.append(Pick(position: position, index: index, width: decision.count))
      picksMade += 1
    }
    return index
  }

  /// Puts the agent that was picked last to sleep for the runs that will pick another there.
  private func noteWhatWasDone() {
    let stretch = Stretch(in: sharing?.trail, from: eventCount)
    if wasLastAtSignal && stretch.isQuiet {
      run.details[position - 1, default: Detail()].isQuiet = true
    }
    sleepSet.wake(by: stretch.footprint)
    guard let (agent, newest) = lastPicked, let footprint = stretch.footprint else { return }
    let sleeper = SleepSet.Sleeper(agent: agent, footprint: footprint, newestResource: newest)
    let position = position - 1
    if position >= run.start {
      run.details[position, default: Detail()].sleepSet.insert(sleeper)
    } else if let parent = level.indices.last {
      level[parent].details[position, default: Detail()].sleepSet.insert(sleeper)
    }
  }

  /// The parent stays last in `level` while its child runs.
  private func prepareChild() -> Bool {
    while true {
      if level.isEmpty { (level, nextLevel) = (nextLevel.reversed(), []) }
      guard let last = level.indices.last else { return false }
      guard let (departure, detail) = Self.nextDeparture(from: &level[last]) else {
        level.removeLast()
        continue
      }
      // Shards deal out the root's subtrees. But they may not all have learned the same points.
      if level[last].departureCount == 0 && !detail.isLearned {
        rootChildCount += 1
        guard (rootChildCount - 1) % shard.count == shard.index else { continue }
      }
      let isQuiet = level[last].hasQuietDeparture || detail.isQuiet
      if isQuiet && level[last].departureCount >= Self.mostDeparturesIfQuiet { continue }
      run = Node(
        picks: level[last].picks.prefix { $0.position < departure.position } + [departure],
        departureCount: level[last].departureCount + 1, hasQuietDeparture: isQuiet,
        start: departure.position + 1)
      sleepSet = detail.sleepSet
      return true
    }
  }

  private static func nextDeparture(from parent: inout Node) -> (Pick, Detail)? {
    while parent.offset < parent.widths.count {
      let (position, width) = (parent.start + parent.offset, Int(parent.widths[parent.offset]))
      let detail = parent.details[position] ?? Detail()
      parent.childCount += 1
      let index = detail.asleep.reduce(parent.childCount) { $1 <= $0 ? $0 + 1 : $0 }
      if index < width { return (Pick(position: position, index: index, width: width), detail) }
      (parent.offset, parent.childCount) = (parent.offset + 1, 0)
    }
    return nil
  }
}
