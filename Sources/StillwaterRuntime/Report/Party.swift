import StillwaterKernel

/// Work or a timer as a report shows it.
@available(Stillwater 1, *)
package protocol Reportable {
  /// `nil` for what is only bookkeeping.
  var name: String? { get }
  /// The name, with what tells this from others that have it too.
  var who: Name? { get }
  /// Where in the user's code it goes on. Unknown by default.
  var place: Place { get }
  /// Whether it is a task, or acts for one. False by default.
  var isTask: Bool { get }
  /// Whether it is machinery of ours or of a library's, which a trace leaves out. False by default.
  var isPlumbing: Bool { get }
  /// The same as `who`, for work whose agent has this number.
  func who(numbered number: Int) -> Name?
}

@available(Stillwater 1, *)
extension Reportable {
  package var who: Name? { name.map { Name(text: $0) } }
  package var place: Place { .unknown }
  package var isTask: Bool { false }
  package var isPlumbing: Bool { false }

  package func who(numbered number: Int) -> Name? { who }
}

@available(Stillwater 1, *)
extension Agent: Reportable {
  package var name: String? { subject?.name }
  package var who: Name? {
    var who = subject?.who(numbered: number)
    who?.host = boot?.host.name
    return who
  }
  package var place: Place { subject?.place ?? .unknown }
  package var isTask: Bool { subject?.isTask == true }
  package var isPlumbing: Bool { subject?.isPlumbing == true }
  package var isThread: Bool { work is any ThreadWork }

  var isOnMain: Bool { heldLanes.first?.chain.contains { $0.kind == .main } == true }

  /// The queues and actors that the step in progress keeps others from.
  var heldNames: [Name] { heldLanes.filter { $0.kind != .globalQueue }.map(Name.init) }

  private var subject: (any Reportable)? { work as? any Reportable }
}

/// A task, block or timer, and what it is doing.
@available(Stillwater 1, *)
package struct Party: Sendable {
  let who: Name
  let state: String
  let place: Place
  var holds: [Name] = []
  /// What it waits for, which follows `state`.
  var wants: Name?
  var isCancelled: Bool = false
  /// Whether a static's initializer has started it.
  var worksForStatic: Bool = false

  var names: [Name] { [who] + holds + [wants].compactMap(\.self) }

  /// Such as `holds "disk", waits for "cache"`.
  func condition(in cast: Cast) -> String {
    let held = holds.map { cast[$0] }.joined(separator: ", ")
    let parts = [
      holds.isEmpty ? "" : "holds \(held)", state + (wants.map { " \(cast[$0])" } ?? ""),
      isCancelled ? "and is cancelled" : "",
    ]
    return parts.filter { !$0.isEmpty }.joined(separator: ", ")
  }
}

@available(Stillwater 1, *)
extension Party {
  package init(_ subject: (any Reportable)?, _ state: String, _ place: Place? = nil) {
    self.init(
      who: subject?.who ?? Name(text: "a timer"), state: state,
      place: place ?? subject?.place ?? .unknown)
    worksForStatic = (subject as? Agent)?.staticScopeDepth ?? 0 > 0
  }

  package init(name: String, state: String, place: Place) {
    self.init(who: Name(text: name), state: state, place: place)
  }

  /// A task that is between steps.
  init(suspended task: SimulatedTask, at place: Place) {
    if let lane = task.agent.awaitedLane {
      self.init(task, "waits for", place)
      wants = Name(lane)
    } else if let deadline = task.sleep.deadline {
      let isEndless = deadline > VirtualClock.endOfTime
      self.init(task, "sleeps \(isEndless ? "for ever" : "until \(formatTime(deadline))")", place)
    } else {
      let awaited = task.awaitedTask?.who
      self.init(task, awaited == nil ? "is suspended" : "is suspended, waiting for", place)
      wants = awaited
    }
    isCancelled = task.isCancelled
  }
}
