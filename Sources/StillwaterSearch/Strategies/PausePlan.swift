/// Decides where in a run an agent is held up.
///
/// It draws among the places in the code, and not among all visits to them. Otherwise a loop that polls would
/// get nearly every pause.
struct PausePlan {
  /// In order of first visit.
  private var places: [StableID] = []
  private var mostVisits: [StableID: Int] = [:]
  private var visits: [StableID: Int] = [:]
  private var target: (place: StableID, visit: Int)?

  var isPlanned: Bool { target != nil }

  mutating func beginRun(pausing: Bool, using generator: inout Generator) {
    (visits, target) = ([:], nil)
    guard pausing, !places.isEmpty else { return }
    let place = places[generator.next(below: places.count)]
    target = (place, 1 + generator.next(below: 1 + generator.next(below: mostVisits[place] ?? 1)))
  }

  mutating func isDue(at place: StableID) -> Bool {
    let visit = visits[place, default: 0] + 1
    visits[place] = visit
    if mostVisits[place] == nil { places.append(place) }
    mostVisits[place] = max(visit, mostVisits[place] ?? 0)
    return target?.place == place && target?.visit == visit
  }
}
