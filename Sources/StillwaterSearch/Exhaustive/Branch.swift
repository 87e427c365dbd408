/// One run of an exhaustive search, as a departure from an earlier run. It owns the decisions that follow.
final class Branch {
  struct Departure {
    let position: Int
    let index: Int
    /// How many options there were, to tell whether another run has gone the same way.
    let width: Int
    /// How many of the fork's sleepers there were when this was first run.
    var sleeperCount: Int = 0
  }

  /// A decision at which more than one option is to be tried.
  struct Fork {
    /// The options that have been tried, are planned, or need no trying.
    var settled: Set<Int>
    /// What those that have been tried did, in that order.
    var sleepers: [SleepSet.Sleeper] = []
  }

  let parent: Branch?
  let departure: Departure?
  let departureCount: Int
  /// The widths of its own decisions at which every option is to be tried. The others have one.
  var widths: [Int32] = []
  var forks: [Int: Fork] = [:]
  /// The positions of the decisions that are there only because of what this search has learned.
  var learned: Set<Int> = []
  private var cursor: (offset: Int, index: Int) = (0, 0)

  init(from parent: Branch? = nil, by departure: Departure? = nil) {
    (self.parent, self.departure) = (parent, departure)
    departureCount = parent.map { $0.departureCount + 1 } ?? 0
  }

  /// The position of its first own decision.
  var start: Int { departure.map { $0.position + 1 } ?? 0 }

  /// From the first run to this one.
  var ancestry: [Branch] { sequence(first: self, next: \.parent).reversed() }

  /// Goes through the other options of `widths`, one for each call.
  func nextDeparture() -> Departure? {
    while cursor.offset < widths.count {
      let width = Int(widths[cursor.offset])
      cursor.index += 1
      if cursor.index < width {
        return Departure(position: start + cursor.offset, index: cursor.index, width: width)
      }
      cursor = (cursor.offset + 1, 0)
    }
    widths = []
    return nil
  }
}
