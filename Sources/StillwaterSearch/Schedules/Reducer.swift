/// Proposes simpler and simpler versions of a failing schedule: fewer constraints, and then earlier
/// values and shorter holds. Dropping chunks that halve in size is delta debugging (Zeller and Hildebrandt, 2002).
package struct Reducer {
  private enum Edit {
    case drop(Range<Int>)
    /// A constraint may be needed only because it makes an agent take one job more or fewer, as when a
    /// result is there before its `await`. Without it, the agent's later moments have other numbers.
    case dropAndShift(Int, agent: StableID, jobs: Int32)
    /// Holding one agent back to the end often does the work of all the other constraints.
    case holdAlone(Int)
    /// Gives a `choose` an earlier value, or a hold fewer steps.
    case lower(Int, to: Int)
  }

  /// The edits that take several attempts for each constraint are tried on schedules up to this length.
  private static let shortLength: Int = 12

  /// The simplest schedule that is known to fail.
  package private(set) var best: [Constraint]
  private var chunkSize: Int
  /// The rest of the current pass. The last is next, since a late edit leaves earlier moments as they are.
  private var edits: [Edit] = []
  private var hasImproved: Bool = true

  /// The caller has seen that the failure needs at least one of the constraints.
  package init(failing constraints: [Constraint]) {
    (best, chunkSize) = (constraints, constraints.count)
  }

  /// The next schedule to try, or `nil` when a whole pass of the smallest edits has gained nothing.
  package mutating func nextCandidate() -> [Constraint]? {
    while !edits.isEmpty || planPass() {
      if let candidate = edits.popLast().flatMap(apply), !candidate.isEmpty { return candidate }
    }
    return nil
  }

  /// Tells the reducer that these constraints gave the same failure. Returns whether they are its new best.
  @discardableResult
  package mutating func failedAgain(with constraints: [Constraint]) -> Bool {
    let size = { (list: [Constraint]) in
      (list.count, list.reduce(0) { $0 + ($1.value ?? 0) }, list.forcedCount)
    }
    guard size(constraints) < size(best) else { return false }
    (best, hasImproved) = (constraints, true)
    return true
  }

  private mutating func planPass() -> Bool {
    chunkSize = max(1, (min(chunkSize, best.count) + 1) / 2)
    if chunkSize == 1 {
      guard exchange(&hasImproved, with: false) else { return false }
      let isShort = best.count <= Self.shortLength
      edits =
        best.indices.filter { isShort || best[$0].value != nil }.flatMap(lowerings)
        + (isShort ? rewrites : [])
    }
    edits += stride(from: 0, to: best.count, by: chunkSize).map { .drop($0..<$0 + chunkSize) }
    return true
  }

  private var rewrites: [Edit] {
    guard best.count > 1 else { return [] }
    return best.indices.flatMap { index -> [Edit] in
      let agent = best[index].moment.agent
      let isAgentsLast = !best[(index + 1)...].contains { $0.moment.agent == agent }
      guard isAgentsLast else { return [.holdAlone(index)] }
      return [.holdAlone(index)]
        + (0..<index).flatMap { other in
          [1, -1].map { .dropAndShift(other, agent: agent, jobs: $0) }
        }
    }
  }

  /// Tries the first few values, and then closes in on the present one by halves.
  private func lowerings(at index: Int) -> [Edit] {
    let value = best[index].value ?? best[index].forcedCount
    let steps = sequence(first: value / 2) { $0 > 1 ? $0 / 2 : nil }
    return Set([1, 2, 3] + steps.map { value - $0 }).filter { $0 < value }.sorted(by: >).map {
      .lower(index, to: $0)
    }
  }

  /// Returns `nil` if the edit no longer applies, since the best schedule has changed.
  private func apply(_ edit: Edit) -> [Constraint]? {
    var candidate = best
    switch edit {
    case .drop(let chunk) where chunk.lowerBound < best.count:
      candidate.removeSubrange(chunk.clamped(to: best.indices))
    case .dropAndShift(let index, let agent, let jobs) where index < best.count:
      candidate[index...] = best[(index + 1)...].map { $0.shifted(jobs: jobs, of: agent) }[...]
    case .holdAlone(let index) where index < best.count && best.count > 1:
      candidate = [best[index].holdingLonger]
    case .lower(let index, let value) where index < best.count:
      guard value < best[index].value ?? best[index].forcedCount else { return nil }
      candidate[index].effect =
        best[index].value == nil ? .held(until: nil, passes: value) : .answer(.value, value)
    default: return nil
    }
    return candidate
  }
}
