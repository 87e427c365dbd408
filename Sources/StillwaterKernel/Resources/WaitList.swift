import StillwaterSearch

/// The agents that are blocked on one semaphore, group, condition or lock, oldest first.
///
/// The model of the primitive decides when they go on.
package final class WaitList: Resource {
  package let id: ResourceID
  /// Such as `a semaphore`.
  package let name: String
  package var holder: Agent?
  var line: Deque<Agent> = Deque()

  package init(named name: String, in scheduler: Scheduler) {
    id = scheduler.newResourceID()
    self.name = name
  }

  package var first: Agent? { line.first }
  package var waiting: ArraySlice<Agent> { line.elements }
}
