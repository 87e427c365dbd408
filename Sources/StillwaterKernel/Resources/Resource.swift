import StillwaterSearch

/// Something that agents wait for: an actor, a queue, a semaphore, a lock.
package class Resource {
  /// Given in order of first use. An address would differ from one run to the next.
  package final let id: ResourceID
  /// The agent that keeps all others out, where there is one.
  package final var holder: Agent?

  private let label: Label

  /// Only a report reads a name, so making one is put off until then.
  package enum Label {
    case text(StaticString)
    case type(AnyObject.Type)
    case computed(() -> String)
  }

  package init(named label: Label, in scheduler: Scheduler) {
    id = scheduler.newResourceID()
    self.label = label
  }

  /// Whom an agent that waits here waits for. These are the wait graph's edges.
  package var blocker: Agent? { holder }

  /// Such as `a semaphore`.
  package final var name: String {
    switch label {
    case .text(let text): "\(text)"
    case .type(let type): "\(type)"
    case .computed(let make): make()
    }
  }
}
