import Foundation
import StillwaterRuntime
import Synchronization

/// An atomic, and so no point at which a search switches.
final class Flag: Sendable {
  let value = Atomic(false)

  var isSet: Bool { value.load(ordering: .acquiring) }

  func set() { value.store(true, ordering: .releasing) }

  /// Holds the thread in real time, as a call that cannot be captured would.
  func spinUntilSet() {
    withoutCapture { while !isSet { usleep(1_000) } }
  }
}
