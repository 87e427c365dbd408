/// A pick other than the default. A list of these is a whole schedule.
package struct Choice: Hashable, Sendable {
  package static let checkMask: Int = 0xfff

  /// Which decision of the run this is, from zero.
  package var position: Int
  package var pick: Int
  /// See `Decision.check(for:)`.
  package var check: Int

  package init(position: Int, pick: Int, check: Int = 0) {
    self.position = position
    self.pick = pick
    self.check = check
  }
}
