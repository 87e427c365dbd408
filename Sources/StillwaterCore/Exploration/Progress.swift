import Foundation
import StillwaterDispatch
import StillwaterRuntime

/// Shows how far a long search has come: in place on a terminal, and in a log as lines that grow rarer.
@available(Stillwater 1, *)
struct Progress {
  private static let isOnTerminal: Bool = isatty(STDERR_FILENO) == 1
  /// This delay and the next are in seconds.
  private static let firstUpdate: Int = isOnTerminal ? 3 : 5
  private static let longestSilence: Int = 60

  private let settings: RunSettings
  private let plan: SearchPlan
  private let start: DispatchTime = .now()
  private var nextUpdate: DispatchTime = .now() + .seconds(firstUpdate)
  private var isShowing: Bool = false

  init(of settings: RunSettings, following plan: SearchPlan) {
    (self.settings, self.plan) = (settings, plan)
  }

  mutating func update(runs: Int) {
    let now = DispatchTime.now()
    guard now >= nextUpdate else { return }
    let seconds = Int((now.uptimeNanoseconds - start.uptimeNanoseconds) / 1_000_000_000)
    let ofRuns = plan.runs == nil ? "" : " of \(plan.runLimit)"
    let ofTime = plan.time.map { " of \(formatTime($0.saturatedNanoseconds))" } ?? ""
    let text = "Exploring \(settings.title): \(runs)\(ofRuns) runs, \(seconds) s\(ofTime)"
    isShowing = Self.isOnTerminal
    nextUpdate =
      now + (isShowing ? .milliseconds(500) : .seconds(min(seconds, Self.longestSilence)))
    writeToStandardError(isShowing ? "\r\u{1B}[K\(text)" : "\(text)\n")
  }

  func finish() {
    if isShowing { writeToStandardError("\r\u{1B}[K") }
  }
}
