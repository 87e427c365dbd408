/// Turns the picks of a run into the constraints under which a `Replay` makes the same picks.
package struct ScheduleRecorder {
  private struct Passed {
    let moment: Moment
    /// The index of the constraint that keeps the agent back.
    let constraint: Int
    /// Whether that is a hold, or means the same as a hold for one step.
    let mayBeHeld: Bool
  }

  /// How many agents may be held at once. Recording a pick takes time in this number.
  private static let holdLimit: Int = 8

  package private(set) var constraints: [Constraint] = []
  /// The agents that the last forced pick passed over, and spare storage for the next such list.
  private var passed: [Passed] = []
  private var spare: [Passed] = []

  package init() {}

  /// Call it for each pick that is not the default.
  package mutating func record(_ pick: Int, at decision: Decision) {
    switch decision.kind {
    case .step, .interruption: record(pick, among: decision.options)
    case .cancellation:
      constraints.append(Constraint(at: decision.moment, .cancels(decision.options[0].id)))
    default: constraints.append(Constraint(at: decision.name, .answer(decision.kind, pick)))
    }
  }

  /// Goes through the options in the order that a replay does. An agent is overtaken the first time
  /// that it is passed over, and held from the second, so a long wait is still one constraint.
  private mutating func record(_ pick: Int, among options: Options) {
    let picked = options[pick].moment
    swap(&passed, &spare)
    passed.removeAll(keepingCapacity: true)
    for index in 0..<pick {
      let moment = options[index].moment
      let earlier = index < Self.holdLimit ? spare.first { $0.moment == moment } : nil
      if let earlier, earlier.mayBeHeld {
        let passes = constraints[earlier.constraint].forcedCount
        constraints[earlier.constraint].effect = .held(until: picked, passes: passes + 1)
        passed.append(earlier)
        continue
      }
      let mayBeHeld = earlier != nil || index == pick - 1
      passed.append(Passed(moment: moment, constraint: constraints.count, mayBeHeld: mayBeHeld))
      guard earlier != nil else {
        return constraints.append(Constraint(at: moment, .overtaken(by: picked.agent)))
      }
      constraints.append(Constraint(at: moment, .held(until: picked, passes: 1)))
    }
  }
}
