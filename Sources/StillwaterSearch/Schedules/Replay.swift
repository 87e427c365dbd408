/// Makes one run under a list of constraints. With none, that is first in, first out.
///
/// Any list gives a run that the program could really have, however badly it fits: a constraint whose
/// moment never comes has no effect.
package final class Replay: SearchStrategy {
  /// A part of every moment that is not compared, for code in which it may have changed.
  package enum Blindness {
    case none
    case toSites
    case toAgents
  }

  /// A token does not carry what its search had learned, so its constraints may be at any point.
  package let attention: Attention

  private let blindness: Blindness
  private var constraints: [Constraint] = []
  /// How often each constraint has had an effect.
  private var useCounts: [Int] = []
  /// The indices of the constraints that are still in force at each place, oldest first.
  private var pending: [StableID: ArraySlice<Int>] = [:]
  /// For each step that a hold waits for, whether it has been picked.
  private var awaited: [StableID: Bool] = [:]
  private var hasRun: Bool = false

  package init(_ constraints: [Constraint] = [], blind blindness: Blindness = .none) {
    self.blindness = blindness
    attention = constraints.isEmpty ? .none : .all
    for constraint in constraints { add(constraint) }
  }

  /// The constraints that have had an effect. They give the same run as the whole list.
  package var used: [Constraint] {
    zip(constraints, useCounts).filter { $1 > 0 }.map { constraint, count in
      guard case .held(let until, _) = constraint.effect else { return constraint }
      // A hold that has waited in vain keeps only its length.
      let end = until.flatMap {
        awaited[key(of: $0)] == true && count <= constraint.forcedCount ? $0 : nil
      }
      return Constraint(at: constraint.moment, .held(until: end, passes: count))
    }
  }

  package func beginRun() -> Bool { !hasRun }

  package func pick(_ decision: Decision) -> Int {
    guard !pending.isEmpty else { return 0 }
    guard decision.isAmongAgents else { return answer(decision) }
    let pick = pickAgent(among: decision.options)
    if !awaited.isEmpty { awaited[key(of: decision.options[pick].moment)]? = true }
    return pick
  }

  package func endRun() {
    hasRun = true
  }

  func add(_ constraint: Constraint) {
    var place = key(of: constraint.moment)
    switch constraint.effect {
    case .held(let until?, _): awaited[key(of: until)] = false
    case .held, .overtaken: break
    case .cancels(let task): place = key(place, .cancellation, about: task)
    case .answer(let kind, _): place = key(place, kind)
    }
    pending[place, default: []].append(constraints.count)
    constraints.append(constraint)
    useCounts.append(0)
  }

  private func answer(_ decision: Decision) -> Int {
    let task = decision.kind == .cancellation ? decision.options[0].id : nil
    let place = key(key(of: decision.name), decision.kind, about: task)
    guard let index = pending[place]?.popFirst() else { return 0 }
    useCounts[index] = 1
    guard case .answer(_, let pick) = constraints[index].effect else { return 1 }
    return min(pick, decision.count - 1)
  }

  /// Takes the oldest option that no constraint keeps back.
  private func pickAgent(among options: Options) -> Int {
    scan: for (position, option) in options.enumerated() {
      let place = key(of: option.moment)
      while let index = pending[place]?.first {
        if case .held(let until, let passes) = constraints[index].effect,
          until.flatMap({ awaited[key(of: $0)] }) != true,
          useCounts[index] < passes + (until == nil ? 0 : Constraint.sparePasses)
        {
          useCounts[index] += 1
          continue scan
        }
        pending[place]?.removeFirst()
        guard case .overtaken(let agent) = constraints[index].effect else { continue }
        useCounts[index] = 1
        // If that agent is not there, the next in line does as well.
        let overtaker = options[(position + 1)...].firstIndex { $0.id.shortened == agent.shortened }
        guard let overtaker else { continue scan }
        return overtaker
      }
      return position
    }
    return 0
  }

  private func key(of moment: Moment) -> StableID {
    let agent = blindness == .toAgents ? 0 : moment.agent.shortened
    let site = blindness == .toSites && moment.visit > 0 ? 0 : moment.site.bits % Moment.siteLimit
    return StableID(bits: agent).followed(by: StableID(bits: site))
      .followed(by: Int(moment.job) << 32 ^ Int(moment.visit))
      .followed(by: Int(moment.pickCount) << 32 ^ Int(moment.gapCount))
  }

  private func key(_ place: StableID, _ kind: Decision.Kind, about task: StableID? = nil)
    -> StableID
  {
    let task = blindness == .toAgents ? nil : task
    return place.followed(by: kind.rawValue).followed(by: StableID(bits: task?.shortened ?? 0))
  }
}

extension Replay {
  /// Replays for code that has been edited since `constraints` were recorded. Each allows for one kind of
  /// edit: more or fewer `await`s or lock sections, a renamed function, or tasks in another order.
  package static func loosening(_ constraints: [Constraint]) -> [Replay] {
    let shifts: [(jobs: Int32, visits: Int32)] = [(0, 0), (1, 0), (0, 1), (2, 0), (-1, 0), (0, -1)]
    var seen: Set<[Constraint]> = [constraints, []]
    return [constraints, constraints.map(\.holdingLonger)].flatMap { list in
      shifts.map { shift in list.map { $0.shifted(jobs: shift.jobs, visits: shift.visits) } }
        .filter { seen.insert($0).inserted }.map { Replay($0) }
        + (list.isEmpty ? [] : [Replay(list, blind: .toSites), Replay(list, blind: .toAgents)])
    }
  }
}
