/// The picks that a token of version 1 or 2 stores.
package struct EarlierSchedule: Equatable, Sendable {
  struct Pick: Equatable {
    let index: Int
    /// Version 1: how many decisions took the default since the last pick. Version 2: the decision's hash.
    let place: UInt64
  }

  let version: Int
  let picks: [Pick]
  /// The token as it was written.
  let text: String

  /// An entry is `gap.pick.check` in version 1, and `pick.hash` in version 2.
  init(_ entries: [Substring], version: Int, text: String) throws(Token.DecodingError) {
    (self.version, self.text) = (version, text)
    picks = try entries.map { entry throws(Token.DecodingError) in
      let fields = entry.fields(separator: ".")
      guard fields.count == (version == 1 ? 3 : 2), let index = Int(fields[fields.count - 2]),
        let place = version == 1 ? UInt64(fields[0]) : UInt64(fields[1], radix: 36)
      else { throw .malformed }
      return Pick(index: index, place: place)
    }
  }

  /// Whether it is first in, first out.
  package var isEmpty: Bool { picks.isEmpty }
}

/// Makes those of an earlier token's picks that still fit. The run records them as constraints, and from
/// there on the token is like any other.
package final class EarlierDecoder: SearchStrategy {
  /// Version 2 hashed each part of a moment onto the last, with one of these numbers.
  private enum Part: Int {
    case job = 0
    case waiting = -1
    case pick = -5
    case gap = -6
  }

  package let attention: Attention

  private let version: Int
  private var picks: ArraySlice<EarlierSchedule.Pick>
  private var defaultCount: UInt64 = 0
  /// The hash of each agent's latest job, so that it need not be worked out from the first again.
  private var jobs: [StableID: (count: Int32, hash: StableID)] = [:]
  private var lastGap: (moment: Moment, hash: StableID)?

  package init(_ schedule: EarlierSchedule) {
    (version, picks) = (schedule.version, schedule.picks[...])
    attention = version == 1 || picks.isEmpty ? .none : .all
  }

  package func beginRun() -> Bool { true }

  package func pick(_ decision: Decision) -> Int {
    guard let next = picks.first, decision.kind != .liberty, decision.kind != .pause else {
      return 0
    }
    if version == 1 {
      // Version 1 asked about no race inside the system.
      guard decision.kind != .race else { return 0 }
      defaultCount += 1
      guard defaultCount > next.place else { return 0 }
    } else if hash(of: decision, picking: next.index) != next.place {
      return 0
    }
    (picks, defaultCount) = (picks.dropFirst(), 0)
    return min(next.index, decision.count - 1)
  }

  package func endRun() {}

  private func hash(of decision: Decision, picking index: Int) -> UInt64? {
    let isValue = [.value, .race, .priority].contains(decision.kind)
    var name = hash(of: decision.moment, endingInPick: isValue)
    guard index < decision.count else { return nil }
    let subject = decision.isAmongAgents ? decision.options[index] : decision.options.first
    if let subject, decision.kind == .cancellation { name = name.followed(by: subject.id) }
    return name.followed(by: isValue ? Decision.Kind.value.rawValue : decision.kind.rawValue)
      .followed(by: subject?.id ?? StableID(bits: UInt64(decision.count))).shortened
  }

  private func hash(of moment: Moment, endingInPick: Bool) -> StableID {
    var start = moment
    start.gapCount = 0
    guard moment.gapCount > 0 else { return hash(ofAgentAt: start) }
    if lastGap?.moment != moment {
      // Between two steps, a value counted as a pick and any other decision as a gap.
      var (earlier, name) = lastGap ?? (start, hash(ofAgentAt: start))
      let count = exchange(&earlier.gapCount, with: 0)
      if earlier != start { name = hash(ofAgentAt: start) }
      name = adding(.gap, moment.gapCount - 1 - (earlier == start ? count : 0), to: name)
      lastGap = (moment, adding(endingInPick ? .pick : .gap, 1, to: name))
    }
    return lastGap?.hash ?? .root
  }

  private func hash(ofAgentAt moment: Moment) -> StableID {
    let known = jobs[moment.agent].flatMap { $0.count <= moment.job ? $0 : nil }
    var name = adding(.job, moment.job - (known?.count ?? 0), to: known?.hash ?? moment.agent)
    jobs[moment.agent] = (moment.job, name)
    if moment.site == .root { name = adding(.waiting, 1, to: name) }
    if moment.visit != 0 { name = name.followed(by: moment.site).followed(by: Int(moment.visit)) }
    return adding(.pick, moment.pickCount, to: name)
  }

  private func adding(_ part: Part, _ count: Int32, to name: StableID) -> StableID {
    (0..<max(0, count)).reduce(name) { name, _ in name.followed(by: part.rawValue) }
  }
}
