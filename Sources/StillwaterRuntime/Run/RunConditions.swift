import StillwaterSearch

/// What decides a run, besides its body and its strategy's picks.
package struct RunConditions {
  /// Tells the run from others of the same test. Random numbers come from it and the test's name,
  /// unless a token gives their seed.
  package var seed: UInt64 = 0
  /// Counts the runs of a sampling search from zero, whichever process or shard makes them.
  var place: Int = 0
  var seedOfSearch: UInt64 = 0
  package var randomSeed: UInt64?
  /// `nil` for UUIDs that no other run has had.
  package var uuidSeed: UInt64?
  /// Whether a loop that may be spinning goes on for long before others get to run, which keeps the
  /// order of `simulate`. See `Interrupter.giveWay`.
  package var isPatient: Bool = true
  /// How late ready work may be, in nanoseconds.
  package var drift: Int64 = 0
  /// What the search has learned. It is `nil` if the search switches only at suspensions.
  package var sharing: Sharing?
  /// The same for plain memory, in an instrumented build.
  var sites: MemoryShadow.Sites?
  /// Set if the search is to learn from this run.
  package var trail: Trail?
  package var log: OrderLog?
  /// A short way to get to this run again, for a token whose constraints would be too long.
  package var origin: Token.Schedule?
  /// A re-run that explains a failure is not, since it must go as the first did.
  var isCancellable: Bool = false

  package init() {}

  /// These conditions, with what a token says in place of their own and nothing that was learned.
  package func replaying(_ used: Token.Conditions) -> RunConditions {
    var conditions = RunConditions()
    (conditions.seed, conditions.origin, conditions.isPatient) = (seed, origin, used.isPatient)
    (conditions.randomSeed, conditions.uuidSeed) = (used.randomSeed, used.uuidSeed)
    conditions.drift = Int64(clamping: used.drift ?? 0)
    return conditions
  }

  /// These conditions, for runs that look for a shorter schedule than that of a run which `used` them.
  package func reducing(_ used: Token.Conditions) -> RunConditions {
    var conditions = self
    (conditions.uuidSeed, conditions.trail, conditions.isCancellable) = (used.uuidSeed, nil, false)
    conditions.log = nil
    return conditions
  }
}
