/// The variables and locks that agents contend for, as subjects for a run to concentrate on.
///
/// Addresses differ between runs, so a topic is known by the code that uses it. All instances of a property
/// are therefore one topic. Its *gates* are the places where a search can decide who gets to it first: the
/// start of an actor's job, the taking of a lock, or the use itself.
struct Topics {
  private struct Topic {
    var gates: Set<StableID> = []
    var usesInLastRun: Int = 0
    var mostUses: Int = 0
    var isTried: Bool = false
  }

  private static let limit: Int = 256

  private var topics: [Topic] = []
  private var indexByUse: [StableID: Int] = [:]
  /// Grows whenever a topic or a gate is added.
  private(set) var gateCount: Int = 0

  var hasUntried: Bool { topics.contains { !$0.isTried } }

  mutating func beginRun() {
    for index in topics.indices { topics[index].usesInLastRun = 0 }
  }

  mutating func add(uses: [StableID], gates: [StableID], useCount: Int) {
    let index = uses.compactMap { indexByUse[$0] }.min() ?? topics.count
    guard index < Self.limit, !uses.isEmpty else { return }
    if index == topics.count { topics.append(Topic()) }
    for use in uses { indexByUse[use] = indexByUse[use] ?? index }
    gateCount += gates.count { topics[index].gates.insert($0).inserted }
    topics[index].usesInLastRun += useCount
    topics[index].mostUses = max(topics[index].mostUses, topics[index].usesInLastRun)
  }

  /// The gates of one topic or a few. One that is seldom used has few orders, so it is the better bet.
  mutating func drawGates(using generator: inout Generator) -> Set<StableID> {
    let untried = topics.indices.filter { !topics[$0].isTried }
    if let rarest = untried.min(by: { topics[$0].mostUses < topics[$1].mostUses }) {
      topics[rarest].isTried = true
      return topics[rarest].gates
    }
    let weights = topics.map { 1 / Double($0.mostUses).squareRoot() }
    return (0...generator.next(below: 3)).reduce(into: []) { gates, _ in
      if let index = generator.index(weightedBy: weights) { gates.formUnion(topics[index].gates) }
    }
  }
}
