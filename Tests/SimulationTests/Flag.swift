import Foundation
import Synchronization

/// An atomic, and so no point at which a search switches.
final class Flag: Sendable {
  let value = Atomic(false)

  var isSet: Bool { value.load(ordering: .acquiring) }

  func set() { value.store(true, ordering: .releasing) }

  func spinUntilSet() {
    while !isSet { _ = poll(nil, 0, 1) }
  }
}
