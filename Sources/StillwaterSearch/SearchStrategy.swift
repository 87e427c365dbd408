/// The points inside synchronous code that a strategy is asked about.
package enum Attention {
  case none
  /// Those that earlier runs have shown to matter. See `Sharing`.
  case shared
  case all
}

/// Makes every pick of every run. The timeline knows no other way to choose.
package protocol SearchStrategy: AnyObject {
  /// Prepares the next run, or returns false when there is none left to try.
  func beginRun() -> Bool
  /// Returns an index below `decision.count`.
  func pick(_ decision: Decision) -> Int
  /// Learns from the run that has just ended.
  func endRun()
  /// What the run that has been prepared is to ask about.
  var attention: Attention { get }
}
