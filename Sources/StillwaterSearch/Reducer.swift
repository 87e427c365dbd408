/// Shrinks a failing schedule by resetting chunks of its choices to the default.
///
/// This is delta debugging (Zeller and Hildebrandt, 2002), except that a candidate is replayed
/// leniently and replaced by the choices that its run really made.
package struct Reducer {
  /// The shortest schedule known to fail.
  package private(set) var best: [Choice]
  private var chunkSize: Int
  /// Chunks are tried from the end, since a late reset leaves the earlier choices meaningful.
  private var chunkEnd: Int
  private var hasShrunkInPass: Bool = false
  private var attemptsLeft: Int

  package init(failing choices: [Choice], attempts: Int) {
    best = choices
    chunkSize = choices.count
    chunkEnd = choices.count
    attemptsLeft = attempts
  }

  /// The next schedule to try, or `nil` when no single choice can go or the attempts are spent.
  package mutating func nextCandidate() -> [Choice]? {
    guard attemptsLeft > 0, !best.isEmpty else { return nil }
    if chunkEnd == 0 {
      guard chunkSize > 1 || hasShrunkInPass else { return nil }
      chunkSize = (min(chunkSize, best.count) + 1) / 2
      chunkEnd = best.count
      hasShrunkInPass = false
    }
    attemptsLeft -= 1
    let chunk: Range<Int> = max(0, chunkEnd - chunkSize)..<chunkEnd
    chunkEnd = chunk.lowerBound
    var candidate: [Choice] = best
    candidate.removeSubrange(chunk)
    return candidate
  }

  /// Tells the reducer that a run which made these choices failed in the same way. Returns whether
  /// they are the new best.
  @discardableResult
  package mutating func failedAgain(with choices: [Choice]) -> Bool {
    guard choices.count < best.count else { return false }
    best = choices
    chunkEnd = min(chunkEnd, choices.count)
    hasShrunkInPass = true
    return true
  }
}
