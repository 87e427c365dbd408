import StillwaterRuntime
import StillwaterSearch

/// What the passing runs of a search add up to, in whichever processes they were made.
@available(Stillwater 1, *)
package struct Tally: Codable, Sendable {
  private(set) var runs: Int = 0
  private(set) var goals: Goals = Goals()
  private(set) var blindSpots: BlindSpots = []
  private(set) var hasChangedFiles: Bool = false
  private var knownRaces: Set<String> = []
  /// The deadlines of two timers that nearly met, the earlier first.
  private var nearMiss: [Int64]?

  init() {}

  init(of series: RunSeries, with settings: RunSettings) {
    (runs, goals, knownRaces) = (series.count, settings.goals, settings.knownRaces.seen)
    hasChangedFiles = settings.realDisk.hasChangingRuns
    // What one agent does alone hides no race.
    blindSpots = series.hadAlternatives ? series.sharing?.blindSpots ?? [] : []
    nearMiss = series.nearMiss.map { [$0.earlier, $0.later] }
  }

  mutating func merge(_ other: Tally) {
    runs += other.runs
    hasChangedFiles = hasChangedFiles || other.hasChangedFiles
    goals.merge(other.goals)
    blindSpots.formUnion(other.blindSpots)
    knownRaces.formUnion(other.knownRaces)
    nearMiss = [nearMiss, other.nearMiss].compactMap(\.self).min {
      $0.lexicographicallyPrecedes($1)
    }
  }

  var warnings: [String] {
    knownRaces.sorted().map { "It went on from the known data race on \($0)." }
  }

  /// What the search could not see, as sentences. The command counts the tests that have each, so it has no use for times.
  func notes(withTimes: Bool) -> [String] {
    let names: [(BlindSpots, String)] = [
      (
        .atomics,
        Visibility.isInstrumented ? "a loop that reads one atomic again and again" : "atomics"
      ),
      (.pointers, "unsafe pointers\(Visibility.isInstrumented ? ", perhaps in generic code" : "")"),
      (.keyPaths, "writes through key paths"),
      (.codeInC, "code in C"), (.realWorld, "real files or threads"),
    ]
    let unseen = names.filter { blindSpots.contains($0.0) }.map(\.1)
    let blindness = "The test uses \(listed(unseen)), where the search cannot switch or see a race."
    let timers = nearMiss.map {
      withTimes
        ? """
        Two timers nearly met, at \(formatTime($0[0])) and \(formatTime($0[1])), and always fired in that order. \
        A `drift:` lets the later one overtake.
        """
        : "Two timers nearly met, and always fired in the same order. `--drift` lets the later one overtake."
    }
    return [unseen.isEmpty ? nil : blindness, timers].compactMap(\.self)
  }
}
