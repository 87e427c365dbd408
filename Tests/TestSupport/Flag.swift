import Foundation
import StillwaterRuntime
import Synchronization

/// An atomic, and so no point at which a search switches.
package final class Flag: Sendable {
  package let value = Atomic(false)

  package init() {}

  package var isSet: Bool { value.load(ordering: .acquiring) }

  package func set() { value.store(true, ordering: .releasing) }

  /// Holds the thread in real time, as a call that cannot be captured would.
  package func spinUntilSet() {
    withoutCapture { while !isSet { usleep(1_000) } }
  }
}
