/// What there is to tell of a failed run, with every place looked up. The text and the page are both
/// made from it.
///
/// Making one starts real processes, so do it with capture paused.
@available(Stillwater 1, *)
struct Story {
  /// A party as a reader sees it.
  struct Role {
    let who: String
    let condition: String
    let symbol: Symbol
    /// Set where the symbol is in an accessor, or in a helper that other parties are in too.
    let caller: Symbol?

    var sentence: String { condition.isEmpty ? who : "\(who) \(condition)" }
  }

  static let partyLimit: Int = 12

  let roles: [Role]
  /// How many parties there are besides.
  let unlistedCount: Int
  let trace: Trace
  let headline: Headline
  let fold: Fold
  /// The agents that the finding names, that were forced, or that were overtaken.
  let involved: Set<String>

  init(of finding: Finding, rows: [TraceRow], droppedCount: Int) {
    let parties = Array(finding.parties.prefix(Self.partyLimit))
    let places = parties.map(\.place)
    let symbolizer = Symbolizer(
      places: places + rows.map(\.place)
        + rows.flatMap { $0.details.map { $0.locks + [$0.firstUse] } ?? [] })
    let trace = Trace(
      rows: rows, droppedCount: droppedCount, parties: parties, symbolizer: symbolizer)
    roles = parties.compactMap { party in
      let symbol = symbolizer.symbol(for: party.place) ?? Symbol()
      if party.state.isEmpty && symbol == Symbol() { return nil }
      return Role(
        who: trace.cast[party.who], condition: party.condition(in: trace.cast), symbol: symbol,
        caller: symbolizer.caller(telling: party.place, from: places)
          ?? symbolizer.userOfAccessor(at: party.place))
    }
    let racers = trace.entries.filter(\.isForced).flatMap { [$0.who] + $0.overtaken.map(\.who) }
    self.trace = trace
    unlistedCount = finding.parties.count - parties.count
    involved = Set(roles.map(\.who) + racers)
    headline = Headline(of: trace, parties: Set(roles.map(\.who)), involving: involved)
    let mentioned = Set(headline.mentioned.map { trace.entries[$0].who })
    fold = Fold(of: trace, involving: involved.union(mentioned), keeping: headline.mentioned)
  }
}
