/// Finds the pairs of stretches in a run that conflict and could have come in the other order, and says how
/// another run can begin to reverse each (source sets: Abdulla, Aronis, Jonsson and Sagonas, 2014).
struct Reversals {
  /// At the decision with this position, one of these agents must be tried.
  struct Reversal {
    let position: Int
    let agents: [StableID]
    /// False if it is enough to try them where they are on offer.
    var isNeeded: Bool = true
  }

  /// A set of the stretches since the run was last idle.
  private struct Past {
    private var words: [UInt64] = []

    func contains(_ index: Int) -> Bool {
      index / 64 < words.count && words[index / 64] & 1 << (index % 64) != 0
    }

    func intersects(_ other: Past) -> Bool { zip(words, other.words).contains { $0 & $1 != 0 } }

    mutating func insert(_ index: Int) {
      words += repeatElement(0, count: max(0, index / 64 + 1 - words.count))
      words[index / 64] |= 1 << (index % 64)
    }

    mutating func formUnion(_ other: Past) {
      words += repeatElement(0, count: max(0, other.words.count - words.count))
      for (index, word) in other.words.enumerated() { words[index] |= word }
    }
  }

  /// The last exclusive use of a subject, and the shared ones since.
  private struct Users {
    var exclusive: Int?
    var shared: [Int] = []

    /// Adds a use, and returns the earlier ones that it conflicts with.
    mutating func add(_ index: Int, _ access: Access) -> [Int] {
      let conflicting = (exclusive.map { [$0] } ?? []) + (access == .exclusive ? shared : [])
      if access == .exclusive { (exclusive, shared) = (index, []) } else { shared.append(index) }
      return conflicting.filter { $0 != index }
    }
  }

  /// Finding the reversals takes time in the cube of the number of stretches between two idle moments.
  static let limit: Int = 1_000

  private(set) var found: [Reversal] = []

  private let stretches: ArraySlice<Stretch>
  /// For each stretch, those that come before it in every equivalent run, and itself.
  private var pasts: [Past] = []
  private var users: [Int: Users] = [:]
  private var lastOfAgent: [StableID?: Int] = [:]
  private var lastOpaque: Int?

  /// `stretches` has no idle moment inside it.
  init(among stretches: ArraySlice<Stretch>) {
    self.stretches = stretches
    for index in 0..<stretches.count { add(index) }
  }

  private subscript(index: Int) -> Stretch { stretches[stretches.startIndex + index] }

  private mutating func add(_ index: Int) {
    let stretch = self[index]
    var past = Past()
    let causes = stretch.causes.map { $0 - stretches.startIndex }.filter { $0 >= 0 }
    for cause in causes + [lastOfAgent[stretch.agent]].compactMap(\.self) {
      past.formUnion(pasts[cause])
    }
    var rivals = stretch.uses.flatMap { users[$0.subject, default: Users()].add(index, $0.access) }
    rivals += stretch.isOpaque ? Array((lastOpaque ?? 0)..<index) : lastOpaque.map { [$0] } ?? []
    var races: [Int] = []
    // Newest first, so that a rival which comes before another is not taken for a race of its own.
    for rival in rivals.sorted(by: >) where !past.contains(rival) {
      races.append(rival)
      past.formUnion(pasts[rival])
    }
    for passage in stretch.passages {
      for earlier in users[passage.subject, default: Users()].add(index, passage.access) {
        past.formUnion(pasts[earlier])
      }
    }
    past.insert(index)
    pasts.append(past)
    lastOfAgent[stretch.agent] = index
    if stretch.isOpaque { lastOpaque = index }
    for rival in races { reverse(rival, and: index) }
    guard let position = stretch.position else { return }
    found += stretch.displaced.map { Reversal(position: position, agents: [$0], isNeeded: false) }
  }

  /// The reversed run has, in place of `earlier`, all that does not depend on it and then `later`. It can begin
  /// with any of those that needs none of the others.
  private mutating func reverse(_ earlier: Int, and later: Int) {
    guard let position = self[earlier].position else { return }
    var (moved, agents) = (Past(), [StableID]())
    for index in earlier + 1...later where index == later || !pasts[index].contains(earlier) {
      if !pasts[index].intersects(moved), let agent = self[index].agent { agents.append(agent) }
      moved.insert(index)
    }
    // Going straight for `later` takes the fewest departures.
    found.append(Reversal(position: position, agents: agents.reversed()))
  }
}
