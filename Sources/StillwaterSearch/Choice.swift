/// A pick other than the default. A list of these is a whole schedule.
package struct Choice: Hashable, Sendable {
  /// Which decision of the run this is, from zero. A version 2 token does not store it.
  package var position: Int
  package var pick: Int
  /// See `Decision.check(for:version:)`.
  package var check: Int
  /// The decision, the agent that was picked, what that was about to do, and the point, in full. No
  /// token stores these.
  var question: StableID = .root
  var agent: StableID?
  var operation: StableID?
  var pointKey: StableID?

  package init(position: Int = 0, pick: Int, check: Int = 0) {
    self.position = position
    self.pick = pick
    self.check = check
  }
}
