/// Decides at which of its chances something happens to each agent, such as its cancellation.
///
/// A coin toss at every chance would nearly always act early. This draws one chance out of as
/// many as a run has been seen to offer, so that late ones are as likely.
struct ChancePlan {
  private var chancesSeen: [Int: Int] = [:]
  private var dueChance: [Int: Int] = [:]
  /// The most chances that each agent has had, in the order of their first chance.
  private var mostChances: [Int] = []
  private var order: [Int] = []

  /// What `recurs` may happen again later in the run.
  mutating func isDue(for agent: Int, recurs: Bool, using generator: inout Generator) -> Bool {
    if dueChance[agent] == nil {
      dueChance[agent] = drawChance(forRank: order.count, using: &generator)
      order.append(agent)
    }
    let chance = chancesSeen[agent, default: 0]
    chancesSeen[agent] = chance + 1
    guard chance == dueChance[agent] else { return false }
    if recurs, let rank = order.firstIndex(of: agent) {
      dueChance[agent] = chance + 1 + drawChance(forRank: rank, using: &generator)
    }
    return true
  }

  mutating func endRun() {
    guard !order.isEmpty else { return }
    for (index, agent) in order.enumerated() {
      if index == mostChances.count { mostChances.append(0) }
      mostChances[index] = max(mostChances[index], chancesSeen[agent, default: 0])
    }
    chancesSeen = [:]
    dueChance = [:]
    order = []
  }

  private func drawChance(forRank rank: Int, using generator: inout Generator) -> Int {
    let known = rank < mostChances.count ? mostChances[rank] : 0
    // The spare fifth stands for "never", and for a run longer than any so far.
    return known == 0 ? Int.max : generator.next(below: known + known / 4 + 1)
  }
}
