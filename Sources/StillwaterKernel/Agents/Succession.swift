import StillwaterSearch

/// The ways in which one name is made from another. Each has a number of its own: if two shared one, two
/// decisions of a run could have one name, and a replay would take the first for the second.
///
/// Tokens depend on the numbers. Those above zero count an agent's children.
enum Succession: Int {
  case nextJob = 0
  case waitForNextJob = -1
  case deputy = -2
  case canceller = -3
  case guests = -4
  /// Later in the same job.
  case nextMoment = -5
  /// Between two steps.
  case gap = -6
}

extension StableID {
  func followed(by succession: Succession) -> StableID {
    followed(by: succession.rawValue)
  }
}
