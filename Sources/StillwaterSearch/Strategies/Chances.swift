/// Answers the decisions of a sampled run that are not about who goes next.
struct Chances {
  private var plans: [Decision.Kind: ChancePlan] = [:]
  private var takesLiberties: Bool = false
  private var pauses: Bool = false

  mutating func beginRun(using generator: inout Generator) {
    // Either changes a run so much that it would hide the bugs that need neither.
    (takesLiberties, pauses) = (generator.next(below: 2) == 0, generator.next(below: 3) == 0)
  }

  mutating func pick(_ decision: Decision, using generator: inout Generator) -> Int {
    let kind = decision.kind
    if kind == .value || kind == .race || kind == .priority { return generator.next(below: decision.count) }
    let isDue = plans[kind, default: ChancePlan()].isDue(
      for: decision.options.first?.agent ?? 0, recurs: kind == .drift || kind == .liberty, using: &generator)
    let isAllowed =
      switch kind {
      case .liberty: takesLiberties
      case .pause: pauses
      // Drift of its own would use up what a pause is to have.
      case .drift: !pauses
      default: true
      }
    return isDue && isAllowed ? 1 + generator.next(below: decision.count - 1) : 0
  }

  mutating func endRun() {
    for index in plans.indices { plans.values[index].endRun() }
  }
}
