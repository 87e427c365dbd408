/// The conditions that some run of a search is to make true, by name.
package struct Goals: Codable, Sendable {
  private var unreached: [String: SourceLine] = [:]
  private var reached: Set<String> = []

  package init() {}

  /// In the order of their lines.
  package var open: [(name: String, location: SourceLine)] {
    unreached.map { ($0, $1) }.sorted { ($0.location.line, $0.name) < ($1.location.line, $1.name) }
  }

  package var areReached: Bool { unreached.isEmpty }

  package mutating func note(_ name: String, isTrue: Bool, at location: SourceLine) {
    guard !reached.contains(name) else { return }
    unreached[name] = isTrue ? nil : unreached[name] ?? location
    if isTrue { reached.insert(name) }
  }

  /// Adds what another process has seen of the same search.
  package mutating func merge(_ other: Goals) {
    reached.formUnion(other.reached)
    unreached = unreached.merging(other.unreached) { own, _ in own }.filter {
      !reached.contains($0.key)
    }
  }
}
