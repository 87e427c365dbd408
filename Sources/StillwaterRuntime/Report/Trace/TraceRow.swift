/// One line of a trace, before its place is looked up.
@available(Stillwater 1, *)
struct TraceRow: Sendable {
  enum Event: Sendable {
    case step
    /// The step stops in the middle, for another to go first.
    case interruption
    case note(String)
    /// A crash, what that has done to a disk, or an injected fault.
    case fault(String)
    /// A task ends with an error.
    case threw(String, isUnnoticed: Bool)
  }

  /// An agent that would have gone first, had the step not been forced.
  struct Rival: Sendable {
    let agent: Int
    let who: Name?
  }

  /// What only the row of a step has.
  struct Step: Sendable {
    /// Its `Agent.number`.
    let agent: Int
    /// The actor or queue that it takes, unless the agent's name says so.
    let lane: Name?
    let isTask: Bool
    let isPlumbing: Bool
    /// The number of the step that started or woke the agent.
    let cause: Int?
    let overtaken: [Rival]
    /// What the agent holds and waits for when the step stops.
    var outcome: Party?
    /// Where it took the locks that it still holds then.
    var locks: [Place] = []
    /// The first variables that it uses, by address, and whether it writes each.
    var uses: [UInt: Bool] = [:]
    var firstUse: Place = .unknown
  }

  /// Counts the rows of a run, those that were dropped included.
  var serial: Int = 0
  /// The number of the step that the row is, or is part of.
  let step: Int?
  let time: Int64
  let who: Name?
  var event: Event
  var place: Place = .unknown
  var isForced: Bool = false
  var details: Step?
}
