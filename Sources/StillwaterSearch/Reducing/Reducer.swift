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

  /// The caller has seen that the failure needs at least one of the choices.
  package init(failing choices: [Choice]) {
    best = choices
    chunkSize = (choices.count + 1) / 2
    chunkEnd = choices.count
  }

  /// The next schedule to try, or `nil` when no single choice can go.
  package mutating func nextCandidate() -> [Choice]? {
    guard best.count > 1 else { return nil }
    if chunkEnd == 0 {
      guard chunkSize > 1 || hasShrunkInPass else { return nil }
      chunkSize = (min(chunkSize, best.count) + 1) / 2
      chunkEnd = best.count
      hasShrunkInPass = false
    }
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
