/// Answers the decisions of a sampled run that are not about who goes next.
struct Chances {
  /// How many faults a run is planned to have. Most have few, so that they get far.
  private static let faultCounts: [Int] = [0, 0, 1, 1, 1, 1, 2, 3]

  private var cancellations: ChancePlan = ChancePlan()
  private var drifts: ChancePlan = ChancePlan()
  private var liberties: ChancePlan = ChancePlan()
  private var pauses: PlacePlan = PlacePlan(prefersEarlyVisits: true)
  private var faults: PlacePlan = PlacePlan(prefersEarlyVisits: false)
  private var takesLiberties: Bool = false

  mutating func beginRun(using generator: inout Generator) {
    // Either changes a run so much that it would hide the bugs that need neither.
    takesLiberties = generator.next(below: 2) == 0
    pauses.beginRun(planning: generator.next(below: 3) == 0 ? 1 : 0, using: &generator)
    guard faults.knowsPlaces else { return }
    faults.beginRun(
      planning: Self.faultCounts[generator.next(below: Self.faultCounts.count)], using: &generator)
  }

  mutating func pick(_ decision: Decision, using generator: inout Generator) -> Int {
    let isDue: Bool
    switch decision.kind {
    case .cancellation:
      isDue = cancellations.isDue(for: decision.options[0].agent, recurs: false, using: &generator)
    // Other drift would use up what a pause is to have.
    case .drift: isDue = drifts.isDue(for: 0, recurs: true, using: &generator) && !pauses.isPlanned
    case .liberty:
      isDue = liberties.isDue(for: 0, recurs: true, using: &generator) && takesLiberties
    case .pause: isDue = pauses.isDue(at: decision.options[0].code)
    case .fault: isDue = faults.isDue(at: decision.options[0].code)
    case .step, .interruption, .value, .race, .priority:
      return generator.next(below: decision.count)
    }
    return isDue ? 1 + generator.next(below: decision.count - 1) : 0
  }

  mutating func endRun() {
    cancellations.endRun()
    drifts.endRun()
    liberties.endRun()
  }
}
