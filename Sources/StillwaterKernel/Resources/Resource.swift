import StillwaterSearch

/// Something that agents wait for: an actor, a queue, a semaphore, a lock.
package protocol Resource: AnyObject {
  /// Given in order of first use. An address would differ from one run to the next.
  var id: ResourceID { get }
  var name: String { get }
  /// The agent that keeps all others out, where there is one. These are the wait graph's edges.
  var holder: Agent? { get }
}
