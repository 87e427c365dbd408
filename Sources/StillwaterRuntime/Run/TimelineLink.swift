import Synchronization

/// A way to a timeline that is cut when its run ends, for whatever may outlive that. It is safe on any thread.
///
/// A weak reference would do the same. But an object that has one keeps its count of references in a side table,
/// and the engine counts those of a run at every step and point. That took a fifth of some searches.
@available(Stillwater 1, *)
package final class TimelineLink: Sendable {
  private let target: Mutex<Timeline?> = Mutex(nil)

  package internal(set) var timeline: Timeline? {
    get { target.withLock { $0 } }
    set { target.withLock { $0 = newValue } }
  }
}
