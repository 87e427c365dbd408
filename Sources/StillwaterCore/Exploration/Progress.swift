import Foundation
import StillwaterRuntime

/// Shows on a terminal how far a long search has come.
struct Progress {
  private static let isOnTerminal: Bool = isatty(STDERR_FILENO) == 1

  private let location: SourceLine
  private let budget: Int
  private var nextUpdate: DispatchTime = .now() + .seconds(3)
  private var isShowing: Bool = false

  init?(at location: SourceLine, of budget: Int) {
    guard Self.isOnTerminal else { return nil }
    (self.location, self.budget) = (location, budget)
  }

  mutating func update(runs: Int) {
    guard DispatchTime.now() >= nextUpdate else { return }
    nextUpdate = .now() + .milliseconds(500)
    isShowing = true
    writeToStandardError("\r\u{1B}[KExploring \(location): \(runs) of \(budget) runs")
  }

  func finish() {
    if isShowing { writeToStandardError("\r\u{1B}[K") }
  }
}
