import StillwaterSearch

/// What decides a run, besides its body and its strategy's picks.
package struct RunConditions {
  package var version: Token.Version = .two
  /// Tells the run from others of the same test. Random numbers come from it and the test's name,
  /// unless a token gives their seed.
  package var seed: UInt64 = 0
  package var randomSeed: UInt64?
  /// `nil` for UUIDs that no other run has had.
  package var uuidSeed: UInt64?
  /// See `ScheduleRules.spinStreak`.
  package var isPatient: Bool = true
  /// How late ready work may be, in nanoseconds.
  package var drift: Int64 = 0
  /// What the search has learned. It is `nil` if the search switches only at suspensions.
  package var sharing: Sharing?
  /// Set if the search is to learn from this run.
  package var trail: Trail?
  /// See `Landmarks`. The token of such a run cannot be replayed.
  package var namesByLandmarks: Bool = false

  package init() {}

  /// These conditions, with what a token says in place of their own.
  package func replaying(_ token: Token) -> RunConditions {
    var conditions: RunConditions = self
    conditions.version = token.version
    conditions.randomSeed = token.conditions.randomSeed
    conditions.uuidSeed = token.conditions.uuidSeed
    conditions.isPatient = token.conditions.isPatient
    conditions.drift = Int64(clamping: token.conditions.drift ?? 0)
    (conditions.sharing, conditions.trail) = (nil, nil)
    return conditions
  }
}
