import StillwaterSearch

/// Passes a run's events to those who read them. A run that nobody reads drops them at once.
package struct EventStream {
  /// Set if the search is to learn from this run.
  package private(set) var trail: Trail?
  package private(set) var log: OrderLog?
  package var tracer: (any EventReader)?
  /// Whether the events that only pruning needs are wanted.
  package private(set) var isDetailed: Bool = false

  package init(trail: Trail? = nil, log: OrderLog? = nil) {
    (self.trail, self.log, isDetailed) = (trail, log, trail?.isDetailed == true)
  }

  /// Whether a search reads it.
  package var isSearched: Bool { trail != nil || log != nil }

  /// Whatever was at these addresses has gone.
  package func noteAllocation(at addresses: Range<UInt>) {
    trail?.noteAllocation(at: addresses)
    log?.forget(addresses)
  }

  /// Adds an event that only pruning needs.
  @inline(__always)
  package func detail(_ event: @autoclosure () -> Event) {
    if isDetailed { trail?.append(event()) }
  }
}

/// Reads a run's events as they happen. A report's trace is made by one.
package protocol EventReader: AnyObject {
  /// `agent` is the one that was picked, or else the one that is running.
  func read(_ event: Event, by agent: Agent?)
}
