/// Searches close to a schedule that no longer fails. Each run leaves out at most one of its
/// constraints, and departs from the rest at one random decision.
package final class Detour: SearchStrategy {
  package let attention: Attention = .all

  private let constraints: [Constraint]
  private let sharing: Sharing?
  private var generator: Generator
  private var replay: Replay = Replay()
  /// How many decisions this run has had at which it could depart, and at which of them it does.
  private var chanceCount: Int = 0
  private var dueChance: Int = 0

  /// With `sharing`, a run may also depart at the points that are known to be shared.
  package init(from constraints: [Constraint], sharing: Sharing?, seed: UInt64) {
    (self.constraints, self.sharing) = (constraints, sharing)
    generator = Generator(seed: seed)
  }

  package func beginRun() -> Bool {
    let dropped = generator.next(below: constraints.count + 1)
    replay = Replay(constraints.indices.filter { $0 != dropped }.map { constraints[$0] })
    (dueChance, chanceCount) = (1 + generator.next(below: max(1, chanceCount)), 0)
    return !constraints.isEmpty
  }

  package func pick(_ decision: Decision) -> Int {
    if let point = decision.point, sharing?.isShared(point) != true { return replay.pick(decision) }
    chanceCount += 1
    guard chanceCount == dueChance else { return replay.pick(decision) }
    guard decision.isAmongAgents, generator.next(below: 2) == 0 else {
      return 1 + generator.next(below: decision.count - 1)
    }
    replay.add(
      Constraint(at: decision.options[0].moment, .held(until: nil, passes: Constraint.sparePasses)))
    return replay.pick(decision)
  }

  package func endRun() {}
}
