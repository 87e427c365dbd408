/// Which column of a page each agent is in.
@available(Stillwater 1, *)
struct Columns {
  /// More than this would not fit on a screen.
  private static let limit: Int = 10
  private static let limitWithHosts: Int = 6

  let names: [String]
  /// Each host over its columns, unless there is none, or each host is one column.
  private(set) var groups: [(name: String, columns: Range<Int>)] = []
  private let indices: [String: Int]

  init(of story: Story) {
    let entries = story.trace.entries
    let all = (entries.map(\.who) + story.roles.map(\.who)).withoutRepeats
    let hostOf = Dictionary(entries.map { ($0.who, $0.row.who?.host) }) { first, _ in first }
    let hosts: [String?] = [nil] + entries.compactMap(\.row.who?.host).withoutRepeats
    let members = hosts.map { host in all.filter { hostOf[$0] ?? nil == host } }
    let titles = hosts.map { $0 ?? "the test" }
    var columns: [(name: String, agents: [String])] = []
    if hosts.count > 1 && all.count > Self.limitWithHosts {
      columns = zip(titles, members).filter { !$1.isEmpty }.prefix(Self.limit).map { ($0, $1) }
    } else {
      let ranked = (all.filter(story.involved.contains) + story.fold.shown.map { entries[$0].who })
        .withoutRepeats
      // Among many, an agent that shows only in collapsed rows would leave its column empty.
      let chosen = (all.count <= Self.limit ? all : ranked).prefix(Self.limit)
      for (title, agents) in zip(titles, members) where !agents.isEmpty {
        let start = columns.count
        columns += agents.filter(chosen.contains).map { ($0, [$0]) }
        if hosts.count > 1 { groups.append((title, start..<columns.count)) }
      }
    }
    indices = Dictionary(
      uniqueKeysWithValues: columns.enumerated().flatMap { index, column in
        column.agents.map { ($0, index) }
      })
    names = columns.map(\.name) + (indices.count < all.count ? ["others"] : [])
  }

  /// The grid's first column has the numbers.
  static func place(ofColumn index: Int) -> Int { index + 2 }

  func place(of agent: String) -> Int { Self.place(ofColumn: index(of: agent)) }

  /// Whether a card must say whose it is.
  func isShared(by agent: String) -> Bool { names[index(of: agent)] != agent }

  private func index(of agent: String) -> Int { indices[agent] ?? names.count - 1 }
}
