/// A task leaves an actor and comes back, and another agent is there in between. Each is an entry.
@available(Stillwater 1, *)
struct Interleaving {
  /// A busy actor has many visitors in one gap, and the first few are enough to judge by.
  private static let visitorLimit: Int = 16
  /// A task that takes more steps than this elsewhere is probably back for another call.
  private static let longestErrand: Int = 6

  let away: Int
  let intrusion: Int
  let back: Int
  /// How many entries the task has in between.
  let errandLength: Int

  /// Takes only one that a forced step comes before, or in which one function is entered twice. In a build that shows
  /// the uses of variables, the intruder's must also conflict with the task's.
  static func likeliest(in entries: [Trace.Entry], involving involved: Set<String>) -> Interleaving?
  {
    let firstForced: Int = entries.firstIndex(where: \.isForced) ?? .max
    let lastForced: Int = entries.lastIndex(where: \.isForced) ?? .max
    let heldBack = entries.last(where: \.isForced)?.overtaken.map(\.who) ?? []
    let seesUses = entries.contains { !$0.uses.isEmpty }
    var best: (gap: Interleaving, score: Int)?
    for gap in all(in: entries) {
      let (away, intruder, back) = (entries[gap.away], entries[gap.intrusion], entries[gap.back])
      guard !seesUses || intruder.conflicts(with: away) || intruder.conflicts(with: back) else {
        continue
      }
      let isInOneCall =
        away.symbol.function == back.symbol.function
        && away.symbol.source?.line ?? 0 <= back.symbol.source?.line ?? 0
      let isReentrant = isInOneCall && intruder.symbol.label == back.symbol.label
      guard isReentrant || firstForced <= gap.intrusion else { continue }
      let signs: [(holds: Bool, weight: Int)] = [
        (isInOneCall, 3), (isReentrant, 3), (firstForced <= gap.intrusion, 4),
        (gap.errandLength <= longestErrand, 4),
        // A reduced schedule goes its default way once the harm is done.
        ((gap.away - 3..<gap.back).contains(lastForced), 6), (heldBack.contains(back.who), 3),
        (involved.contains(back.who), 2), (involved.contains(intruder.who), 2),
        // The body is nearly always away, and a main actor is shared by everything.
        (back.who != "body", 5), (back.lane != "main", 1),
      ]
      let score = signs.filter(\.holds).reduce(0) { $0 + $1.weight }
      if score >= best?.score ?? 0 { best = (gap, score) }
    }
    return best?.gap
  }

  private static func all(in entries: [Trace.Entry]) -> [Interleaving] {
    var gaps: [Interleaving] = []
    var visits: [String: [Int]] = [:]
    var lastVisits: [[String]: (position: Int, ownCount: Int)] = [:]
    var ownCounts: [String: Int] = [:]
    for (index, entry) in entries.enumerated() where entry.row.details?.isTask == true {
      let ownCount = ownCounts[entry.who, default: 0]
      ownCounts[entry.who] = ownCount + 1
      guard !entry.lane.isEmpty else { continue }
      let visit: (position: Int, ownCount: Int) = (visits[entry.lane]?.count ?? 0, ownCount)
      if let last = lastVisits.updateValue(visit, forKey: [entry.lane, entry.who]),
        let visitors = visits[entry.lane]
      {
        gaps += visitors[(last.position + 1)...].prefix(visitorLimit).map {
          Interleaving(
            away: visitors[last.position], intrusion: $0, back: index,
            errandLength: ownCount - last.ownCount - 1)
        }
      }
      visits[entry.lane, default: []].append(index)
    }
    return gaps
  }
}
