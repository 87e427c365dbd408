/// Picks the entries of a long trace that matter. The rest is folded.
@available(Stillwater 1, *)
struct Fold {
  /// The length to which a trace is filled up, once it has all that it must show.
  private static let budget: Int = 40
  /// Of more forced and overtaken steps than this, only the first and the last are shown.
  private static let essentialLimit: Int = 60
  /// What comes up more often than this is routine.
  private static let routineCount: Int = 8

  /// Stretches of entries, in order. Together they are the whole trace.
  private(set) var stretches: [(entries: Range<Int>, isShown: Bool)] = []

  var shown: [Int] { stretches.filter(\.isShown).flatMap(\.entries) }

  init(showingAllOf trace: Trace) {
    stretches = [(trace.entries.indices, true)]
  }

  init(of trace: Trace, involving involved: Set<String>, keeping mentioned: Set<Int>) {
    let entries = trace.entries
    guard entries.count > Self.budget else {
      stretches = [(entries.indices, true)]
      return
    }
    var kept = Self.essentials(of: entries, involving: involved)
    if kept.count > Self.essentialLimit {
      let (all, half) = (kept.sorted(), Self.essentialLimit / 2)
      kept = Set(all.prefix(half) + all.suffix(half))
    }
    kept.formUnion(mentioned)
    let room = max(Self.budget / 3, Self.budget - kept.count)
    kept.formUnion(Self.context(for: kept, in: entries, involving: involved).prefix(room))
    kept.insert(0)
    for index in entries.indices {
      // A line that says "1 more step" is no shorter than the step.
      let isShown = kept.contains(index) || (kept.contains(index - 1) && kept.contains(index + 1))
      if let last = stretches.last, last.isShown == isShown {
        stretches[stretches.count - 1].entries = last.entries.lowerBound..<index + 1
      } else {
        stretches.append((index..<index + 1, isShown))
      }
    }
  }

  private static func essentials(of entries: [Trace.Entry], involving involved: Set<String>)
    -> Set<Int>
  {
    var kept: Set<Int> = [entries.count - 1]
    var lastSteps: [String: Int] = [:]
    for (index, entry) in entries.enumerated() {
      if involved.contains(entry.who) { lastSteps[entry.who] = index }
      guard entry.isForced else { continue }
      kept.formUnion([index] + entry.overtaken.compactMap(\.entry))
      if index > 0 && entries[index - 1].isInterruption { kept.insert(index - 1) }
    }
    return kept.union(lastSteps.values)
  }

  /// The other entries that are worth a line, best first.
  private static func context(
    for kept: Set<Int>, in entries: [Trace.Entry], involving involved: Set<String>
  ) -> [Int] {
    var counts: [Symbol: Int] = [:]
    for entry in entries { counts[entry.symbol, default: 0] += 1 }
    var distances = entries.indices.map { kept.contains($0) ? 0 : entries.count }
    for index in entries.indices.dropFirst() {
      distances[index] = min(distances[index], distances[index - 1] + 1)
    }
    for index in entries.indices.dropLast().reversed() {
      distances[index] = min(distances[index], distances[index + 1] + 1)
    }
    let ranked: [(rank: Int, distance: Int, index: Int)] = entries.indices.compactMap { index in
      let (entry, distance) = (entries[index], distances[index])
      guard distance > 0 else { return nil }
      guard counts[entry.symbol, default: 0] <= routineCount else {
        return distance == 1 ? (3, distance, index) : nil
      }
      // Notes, requests and errors say what happened, where a step says only who ran.
      return (!entry.isStep ? 0 : involved.contains(entry.who) ? 1 : 2, distance, index)
    }
    return ranked.sorted { $0 < $1 }.map(\.index)
  }
}
