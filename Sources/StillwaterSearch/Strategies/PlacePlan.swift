/// Decides where in a run something rare happens, such as a fault, or an agent being held up.
///
/// It draws among the places, and not among all visits to them. Otherwise a loop that polls would get nearly all.
struct PlacePlan {
  /// Whether an early visit to a place is likelier to be drawn than a late one.
  private let prefersEarlyVisits: Bool
  /// In order of first visit.
  private var places: [StableID] = []
  private var mostVisits: [StableID: Int] = [:]
  private var visits: [StableID: Int] = [:]
  private var targets: [(place: StableID, visit: Int)] = []

  init(prefersEarlyVisits: Bool) {
    self.prefersEarlyVisits = prefersEarlyVisits
  }

  var knowsPlaces: Bool { !places.isEmpty }
  var isPlanned: Bool { !targets.isEmpty }

  mutating func beginRun(planning count: Int, using generator: inout Generator) {
    guard knowsPlaces else { return }
    visits = [:]
    targets = (0..<count).map { _ in
      let place = places[generator.next(below: places.count)]
      let last = 1 + generator.next(below: mostVisits[place] ?? 1)
      return (place, prefersEarlyVisits ? 1 + generator.next(below: last) : last)
    }
  }

  mutating func isDue(at place: StableID) -> Bool {
    let visit = visits[place, default: 0] + 1
    visits[place] = visit
    if mostVisits[place] == nil { places.append(place) }
    mostVisits[place] = max(visit, mostVisits[place] ?? 0)
    // A target that has been drawn twice strikes twice in a row, as it takes to defeat a retry.
    guard let index = targets.firstIndex(where: { $0.place == place && $0.visit == visit }) else {
      return false
    }
    for other in targets.indices where other != index && targets[other] == targets[index] {
      targets[other].visit += 1
    }
    return true
  }
}
