/// A run with a column for each agent, and time running down.
@available(Stillwater 1, *)
struct Diagram {
  /// A browser lays out only what is open, so a long stretch opens in parts of this many rows.
  private static let partSize: Int = 500
  /// The most bytes of routine rows in one page.
  private static let routineLimit: Int = 1_500_000
  private static let arrowLimit: Int = 4

  private let story: Story
  private let isDataRace: Bool
  private let sources: SourceFiles = SourceFiles()
  private let columns: Columns
  /// For each entry, those that it started or woke.
  private let effects: [Int: [Int]]

  init(of story: Story, isDataRace: Bool) {
    (self.story, self.isDataRace) = (story, isDataRace)
    let entries = story.trace.entries
    columns = Columns(of: story)
    effects = Dictionary(grouping: entries.indices.filter { entries[$0].cause != nil }) {
      entries[$0].cause ?? 0
    }
  }

  var markup: Markup {
    guard !columns.names.isEmpty else { return "" }
    let headings: [Markup] = columns.names.enumerated().map {
      "<b style=grid-column:\(Columns.place(ofColumn: $0))>\($1)</b>"
    }
    let hostHeadings: [Markup] = columns.groups.map { name, span in
      "<u style=\"grid-column:\(Columns.place(ofColumn: span.lowerBound))/span \(span.count)\">\(name)</u>"
    }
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
      <main style="--columns:\(columns.names.count)">
      <div class="row names"><i>step</i>\(hostHeadings)\(headings)</div>
      \(stretches)\(remark(story.trace.droppedCount, "in the middle were not kept."))\(ending)</main>
      """
  }

  private var ending: Markup {
    guard !story.roles.isEmpty else { return "" }
    let style: Markup = isDataRace ? "party race" : "party"
    let stacks: [Int: [Story.Role]] = Dictionary(grouping: story.roles) {
      columns.place(of: $0.who)
    }
    let parties: [Markup] = stacks.sorted { $0.key < $1.key }.map { column, roles in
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
      "<div class=\"row end\"><i>end</i>\(parties)</div>\n\(remark(story.unlistedCount, "are not listed.", of: "more waiter"))"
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
      columns.isShared(by: entry.who) ? "<strong>\(entry.who)</strong>" : nil,
      quote(entry.symbol, on: entry.lane),
      entry.condition.isEmpty ? nil : "<em>then \(entry.condition)</em>",
    ]
    return """
      <div class="card\(style)" style=grid-column:\(columns.place(of: entry.who))>\(parts.compactMap(\.self))</div>
      """
  }

  private func quote(_ symbol: Symbol, on lane: String = "") -> Markup {
    let code: Markup = sources.text(at: symbol).map { "<code>\($0)</code>" } ?? ""
    let place = lane.isEmpty ? symbol.line : "\(symbol.line) on \(lane)"
    return "<span>\(symbol.label)</span><small>\(place)</small>\(code)"
  }

  private func arrow(from cause: Trace.Entry, to index: Int) -> Markup {
    let effect = story.trace.entries[index]
    let (start, end) = (columns.place(of: cause.who), columns.place(of: effect.who))
    guard start != end else { return "" }
    let isStart = !effect.isStep || !effect.symbol.relation.isEmpty
    return """
      <a class=\(start < end ? "right" : "left") href=#s\(index + 1) \
      style="grid-column:\(min(start, end))/\(max(start, end) + 1);--span:\(abs(end - start) + 1)">\
      \(isStart ? "starts" : "wakes") step \(index + 1)</a>
      """
  }
}
