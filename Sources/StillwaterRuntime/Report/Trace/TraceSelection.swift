/// Decides which rows a trace shows, and which of those speaks for each that it leaves out.
///
/// It leaves out plumbing, and steps that run none of the user's code. A forced step is never lost:
/// its mark goes to the first row that it led to, or to the one that led to it, or else it is shown.
@available(Stillwater 1, *)
struct TraceSelection {
  /// Indices of rows, in order. A position in this list is an entry.
  private(set) var shown: [Int] = []
  private let rows: [TraceRow]
  /// For each row, the one that it is part of, or that woke it, or else its agent's last.
  private var parents: [Int?] = []
  private var entries: [Int?]
  private var stepsOfAgents: [Int: [Int]] = [:]

  init(of rows: [TraceRow], symbols: [Symbol?]) {
    self.rows = rows
    entries = Array(repeating: nil, count: rows.count)
    link()
    let hasSymbols = rows.indices.contains {
      rows[$0].details != nil && symbols[$0] != nil && !rows[$0].place.addresses.isEmpty
    }
    var isPlumbing: [Bool] = []
    var isTelling: [Bool] = []
    for (index, row) in rows.enumerated() {
      // What plumbing queues is plumbing too, unless it is the user's code.
      let isBlank = symbols[index] == nil && row.details?.isTask == false
      let followsPlumbing = parents[index].map { isPlumbing[$0] } ?? false
      isPlumbing.append(row.details?.isPlumbing == true || (isBlank && followsPlumbing))
      isTelling.append(
        !isPlumbing[index] && (symbols[index] != nil || (!hasSymbols && row.who != nil)))
    }
    let heirs: [Int: Int] = heirs(isTelling: isTelling, isPlumbing: isPlumbing)
    for index in rows.indices
    where isTelling[index] || (rows[index].isForced && heirs[index] == nil) {
      if !absorbsLast(index, symbols) { shown.append(index) }
      shown[shown.count - 1] = index
      entries[index] = shown.count - 1
    }
    for (index, heir) in heirs { entries[index] = entries[heir] }
  }

  /// The entry that is this row, or speaks for it.
  func entry(for row: Int) -> Int? {
    entries[row]
  }

  /// The nearest row of another agent that led to this one, and that a reader sees.
  func cause(of row: Int) -> Int? {
    guard let entry = entries[row] else { return nil }
    var first = row
    while first > 0 && entries[first - 1] == entry { first -= 1 }
    guard let parent = parents[first] else { return nil }
    let seen = sequence(first: parent) { parents[$0] }.prefix(32).first {
      entries[$0].map { $0 < entry } == true
    }
    return seen.flatMap { rows[$0].who == rows[row].who ? nil : $0 }
  }

  func step(of agent: Int, after row: Int) -> Int? {
    stepsOfAgents[agent]?.first { $0 > row }
  }

  private mutating func link() {
    var rowsOfSteps: [Int: Int] = [:]
    for (index, row) in rows.enumerated() {
      guard let details = row.details, let step = row.step else {
        parents.append(row.step.flatMap { rowsOfSteps[$0] })
        continue
      }
      parents.append(
        details.cause.flatMap { rowsOfSteps[$0] } ?? stepsOfAgents[details.agent]?.last)
      rowsOfSteps[step] = index
      stepsOfAgents[details.agent, default: []].append(index)
    }
  }

  /// For each row that is left out, the one that speaks for it.
  private func heirs(isTelling: [Bool], isPlumbing: [Bool]) -> [Int: Int] {
    var heirs: [Int: Int] = [:]
    let isOneAct: (Int, Int) -> Bool = { [rows] parent, child in
      isPlumbing[parent] || isPlumbing[child] || rows[parent].who == nil
        || (rows[parent].who == rows[child].who && rows[parent].time == rows[child].time)
    }
    for index in rows.indices.reversed() {
      guard let parent = parents[index], !isTelling[parent], isOneAct(parent, index),
        let heir = isTelling[index] ? index : heirs[index]
      else { continue }
      heirs[parent] = min(heir, heirs[parent] ?? .max)
    }
    var sources: [Int: Int] = [:]
    for index in rows.indices where !isTelling[index] {
      guard let parent = parents[index], isOneAct(parent, index) else { continue }
      sources[index] = isTelling[parent] ? parent : sources[parent]
    }
    return heirs.merging(sources) { heir, _ in heir }
  }

  /// Whether a row takes the place of the one before it: if the reader could not tell two steps of a
  /// task apart, or the first ran none of the user's code.
  private func absorbsLast(_ index: Int, _ symbols: [Symbol?]) -> Bool {
    guard let last = shown.last, rows[last].who == rows[index].who,
      rows[last].time == rows[index].time
    else { return false }
    guard let symbol = symbols[last] else { return true }
    guard let step = rows[index].details, let before = rows[last].details else { return false }
    return step.isTask && step.lane == before.lane && symbol == symbols[index]
      && !symbol.line.isEmpty
  }
}
