/// A run with a column for each agent, and time running down.
@available(Stillwater 1, *)
struct Diagram {
  private static let columnLimit: Int = 10
  /// A browser lays out only what is open, so a long stretch opens in parts of this many rows.
  private static let partSize: Int = 500
  /// The most bytes of routine rows in one page.
  private static let routineLimit: Int = 1_500_000
  private static let arrowLimit: Int = 4

  private let story: Story
  private let isDataRace: Bool
  private let sources: SourceFiles = SourceFiles()
  /// The agents that have a column of their own. The others share one more.
  private let agents: [String]
  /// The host of each agent. That of the test's own has no name.
  private let hosts: [String: String]
  private let hasOthers: Bool
  /// For each entry, those that it started or woke.
  private let effects: [Int: [Int]]

  init(of story: Story, isDataRace: Bool) {
    (self.story, self.isDataRace) = (story, isDataRace)
    let entries = story.trace.entries
    let all = (entries.map(\.who) + story.roles.map(\.who)).withoutRepeats
    let shown = story.fold.shown.map { entries[$0].who }
    let ranked = (all.filter(story.involved.contains) + shown).withoutRepeats
    // Among many, an agent that shows only in collapsed rows would leave its column empty.
    let chosen = Array((all.count <= Self.columnLimit ? all : ranked).prefix(Self.columnLimit))
    hosts = Dictionary(entries.map { ($0.who, $0.row.who?.host ?? "") }) { first, _ in first }
    agents = ([""] + entries.compactMap(\.row.who?.host)).withoutRepeats.flatMap { [hosts] host in
      all.filter { chosen.contains($0) && hosts[$0, default: ""] == host }
    }
    hasOthers = all.count > agents.count
    effects = Dictionary(grouping: entries.indices.filter { entries[$0].cause != nil }) {
      entries[$0].cause ?? 0
    }
  }

  var markup: Markup {
    guard !agents.isEmpty else { return "" }
    let names: [String] = agents + (hasOthers ? ["others"] : [])
    let headings: [Markup] = names.enumerated().map { "<b style=grid-column:\($0 + 2)>\($1)</b>" }
    var routineLeft = Self.routineLimit
    let stretches: [Markup] = story.fold.stretches.map { entries, isShown in
      if isShown { return "\(entries.map(row))" }
      let kept = entries.prefix { index in
        if routineLeft > 0 { routineLeft -= row(index).source.utf8.count }
        return routineLeft > 0
      }
      let rest: Markup = remark(entries.count - kept.count, "left out of this page.")
      return "\(collapsed(kept))\(rest)"
    }
    return """
      <main style="--columns:\(names.count)">
      <div class="row names"><i>step</i>\(hostHeadings)\(headings)</div>
      \(stretches)\(remark(story.trace.droppedCount, "in the middle were not kept."))\(ending)</main>
      """
  }

  /// A row above the agents' names, with each host over its columns.
  private var hostHeadings: [Markup] {
    let owners = agents.map { hosts[$0, default: ""] } + (hasOthers ? ["…"] : [])
    guard hosts.values.contains(where: { !$0.isEmpty }) else { return [] }
    return owners.withoutRepeats.map { host in
      let (start, count) = ((owners.firstIndex(of: host) ?? 0) + 2, owners.count { $0 == host })
      return
        "<u style=\"grid-column:\(start)/span \(count)\">\(host.isEmpty ? "the test" : host)</u>"
    }
  }

  private var ending: Markup {
    guard !story.roles.isEmpty else { return "" }
    let style: Markup = isDataRace ? "party race" : "party"
    let stacks: [Int: [Story.Role]] = Dictionary(grouping: story.roles) { column(of: $0.who) }
    let columns: [Markup] = stacks.sorted { $0.key < $1.key }.map { column, roles in
      let cards: [Markup] = roles.map { role in
        let badge: Markup = isDataRace ? "<mark>data race</mark>" : ""
        let caller: Markup = role.caller.map { "<em>called from</em>\(quote($0))" } ?? ""
        return """
          <div class="card \(style)">\(badge)<strong>\(role.sentence)</strong>\
          \(quote(role.symbol))\(caller)</div>
          """
      }
      return "<div style=grid-column:\(column)>\(cards)</div>"
    }
    return
      "<div class=\"row end\"><i>end</i>\(columns)</div>\n\(remark(story.unlistedCount, "are not listed.", of: "more waiter"))"
  }

  private func remark(_ count: Int, _ text: String, of noun: String = "step") -> Markup {
    count > 0 ? "<p class=remark>\(counted(count, noun)) \(text)</p>\n" : ""
  }

  private func collapsed(_ entries: Range<Int>) -> Markup {
    guard !entries.isEmpty else { return "" }
    let parts = stride(from: entries.lowerBound, to: entries.upperBound, by: Self.partSize)
      .map { entries.suffix(from: $0).prefix(Self.partSize) }
    let content: [Markup] = parts.count > 1 ? parts.map(collapsed) : entries.map(row)
    return """
      <details><summary>\(counted(entries.count, "more step")), \(entries.lowerBound + 1) to \
      \(entries.upperBound)</summary>
      \(content)</details>

      """
  }

  private func row(_ index: Int) -> Markup {
    let entry = story.trace.entries[index]
    let isNewTime = index == 0 || story.trace.entries[index - 1].row.time != entry.row.time
    let time: Markup = isNewTime ? "<time>\(formatTime(roughly: entry.row.time))</time>" : ""
    let arrows: [Markup] = (effects[index] ?? []).prefix(Self.arrowLimit).map {
      arrow(from: entry, to: $0)
    }
    let isKey = story.headline.mentioned.contains(index)
    let number: Markup = isKey ? "<b>\(index + 1)</b>" : "\(index + 1)"
    return "<div class=row id=s\(index + 1)><i>\(number)\(time)</i>\(card(entry))\(arrows)</div>\n"
  }

  private func card(_ entry: Trace.Entry) -> Markup {
    let style: Markup =
      entry.isFault
      ? " party"
      : entry.isForced ? " forced" : entry.isInterruption ? " cut" : entry.isStep ? "" : " note"
    let rivals = listed(entry.overtaken.map(\.who))
    let parts: [Markup?] = [
      entry.isForced ? "<mark>forced\(rivals.isEmpty ? "" : ", ahead of \(rivals)")</mark>" : nil,
      agents.contains(entry.who) ? nil : "<strong>\(entry.who)</strong>",
      quote(entry.symbol, on: entry.lane),
      entry.condition.isEmpty ? nil : "<em>then \(entry.condition)</em>",
    ]
    return """
      <div class="card\(style)" style=grid-column:\(column(of: entry.who))>\(parts.compactMap(\.self))</div>
      """
  }

  private func quote(_ symbol: Symbol, on lane: String = "") -> Markup {
    let code: Markup = sources.text(at: symbol).map { "<code>\($0)</code>" } ?? ""
    let place = lane.isEmpty ? symbol.line : "\(symbol.line) on \(lane)"
    return "<span>\(symbol.label)</span><small>\(place)</small>\(code)"
  }

  private func arrow(from cause: Trace.Entry, to index: Int) -> Markup {
    let effect = story.trace.entries[index]
    let (start, end) = (column(of: cause.who), column(of: effect.who))
    guard start != end else { return "" }
    let isStart = !effect.isStep || !effect.symbol.relation.isEmpty
    return """
      <a class=\(start < end ? "right" : "left") href=#s\(index + 1) \
      style="grid-column:\(min(start, end))/\(max(start, end) + 1);--span:\(abs(end - start) + 1)">\
      \(isStart ? "starts" : "wakes") step \(index + 1)</a>
      """
  }

  /// The grid's first column has the numbers.
  private func column(of who: String) -> Int {
    (agents.firstIndex(of: who) ?? agents.count) + 2
  }
}
