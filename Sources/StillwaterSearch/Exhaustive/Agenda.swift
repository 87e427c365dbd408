/// The runs that an exhaustive search has yet to make, those with the fewest departures first.
struct Agenda {
  /// With no departure, it stands for every one in the parent's `widths`.
  private typealias Entry = (parent: Branch, departure: Branch.Departure?)

  /// By the number of the parent's departures.
  private var levels: [ArraySlice<Entry>] = []

  mutating func add(_ departure: Branch.Departure?, from parent: Branch) {
    while levels.count <= parent.departureCount { levels.append([]) }
    levels[parent.departureCount].append((parent, departure))
  }

  mutating func next() -> (parent: Branch, departure: Branch.Departure)? {
    while let level = levels.firstIndex(where: { !$0.isEmpty }),
      let (parent, own) = levels[level].first
    {
      if own == nil, let departure = parent.nextDeparture() { return (parent, departure) }
      levels[level].removeFirst()
      if levels[level].isEmpty { levels[level] = [] }
      if let own { return (parent, own) }
    }
    return nil
  }
}
