import Foundation

/// Counts what the app has received, for its settings screen.
final class Traffic: @unchecked Sendable {
  private let lock: NSLock = NSLock()
  private let bug: PlantedBug?
  private var sizes: [Int] = []
  private var largest: Int = 0

  init(bug: PlantedBug?) {
    self.bug = bug
  }

  var summary: String {
    lock.withLock { "\(sizes.count) replies, of up to \(largest) bytes" }
  }

  func record(byteCount: Int) {
    if bug == .unguardedCounter {
      lock.withLock { sizes.append(byteCount) }
      largest = max(largest, byteCount)
    } else {
      lock.withLock {
        sizes.append(byteCount)
        largest = max(largest, byteCount)
      }
    }
  }
}
